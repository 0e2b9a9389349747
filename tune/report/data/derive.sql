-- All that is worked out from results: scores, losses, what parameters are worth, and changes between runs.

-- A run goes by its GPU's name where that tells it from the others.
UPDATE runs SET label = CASE
    WHEN (SELECT count(*) FROM runs AS other WHERE other.gpu = runs.gpu) = 1 THEN gpu
    ELSE (SELECT rtrim(label, '/') FROM sources WHERE id = source)
        || iif((SELECT count(*) FROM runs AS other WHERE other.source = runs.source) = 1, '',
            format(' (%s, %d SMs)', gpu, sm_count)) END;

-- The tuner timed its winners beside the defaults and the floor, which makes a sheet without peers.
INSERT INTO sheets(run, kind) SELECT DISTINCT run, 'tune' FROM policies ORDER BY run;
INSERT INTO cells
SELECT id, family, problem, mode, 1 << size_class, implementation, us, us * noise, bytes, 0, 0, nullif(cases, '')
FROM (SELECT *, 'cold' AS mode, 'warptune' AS implementation, cold AS us FROM policies
    UNION ALL SELECT *, 'stream', 'warptune', stream FROM policies
    UNION ALL SELECT *, 'cold', 'default', default_cold FROM policies
    UNION ALL SELECT *, 'stream', 'default', default_stream FROM policies
    UNION ALL SELECT *, 'cold', 'floor', floor_cold FROM policies
    UNION ALL SELECT *, 'stream', 'floor', floor_stream FROM policies)
JOIN sheets USING (run) WHERE kind = 'tune' AND us > 0;
CREATE INDEX cells_by_name ON cells(sheet, family, name, mode, items);

-- The sheet that a run's report is about: its first benchmark, or else the tuner's.
CREATE TABLE main_sheets AS
SELECT run, min(id) AS sheet FROM sheets WHERE kind != 'draws' AND id IN (SELECT sheet FROM cells) GROUP BY run;

-- `style` keeps a family's colour the same in every chart.
CREATE TABLE families(family TEXT PRIMARY KEY, style INTEGER);
INSERT INTO families
SELECT family, row_number() OVER (ORDER BY family) FROM (SELECT family FROM cells UNION SELECT family FROM trials);

-- The implementations side by side. `peer` is the best peer's time, and `against` its name.
CREATE TABLE points AS
SELECT sheet, family, name, mode, items, max(bytes) AS bytes, max(label) AS label, max(inexact) AS inexact,
    max(unscored) AS unscored,
    max(us) FILTER (WHERE implementation = 'warptune') AS ours,
    max(spread) FILTER (WHERE implementation = 'warptune') AS spread,
    max(us) FILTER (WHERE implementation = 'early') AS early,
    max(us) FILTER (WHERE implementation = 'default') AS untuned,
    max(us) FILTER (WHERE is_peer AND place = 1) AS peer,
    max(implementation) FILTER (WHERE is_peer AND place = 1) AS against,
    max(us) FILTER (WHERE implementation = 'cub_composed') AS composed,
    max(us) FILTER (WHERE implementation = 'floor') AS floor
FROM (SELECT *,
        row_number() OVER (PARTITION BY sheet, family, name, mode, items, is_peer ORDER BY us, implementation) AS place
    FROM cells JOIN implementations USING (implementation))
GROUP BY sheet, family, name, mode, items;
CREATE UNIQUE INDEX points_by_name ON points(sheet, family, name, mode, items);

-- A family's score is a geometric mean over its cells. The overall one, with no family, is that of the families'.
CREATE TABLE scores AS
SELECT sheet, family, mode, geomean(peer / ours) AS score,
    geomean(peer / ours) FILTER (WHERE items >= 1 << 24) AS large, geomean(peer / early) AS early,
    geomean(peer / early) FILTER (WHERE items >= 1 << 24) AS early_large, geomean(peer / untuned) AS untuned,
    geomean(peer / floor) AS floor, geomean(composed / ours) AS composed, geomean(untuned / ours) AS gain,
    geomean(floor / ours) AS share, min(peer / ours) AS worst, min(peer / untuned) AS worst_untuned, count(*) AS cells
FROM points WHERE NOT unscored GROUP BY sheet, family, mode;
INSERT INTO scores
SELECT sheet, NULL, mode, geomean(score), geomean(large), geomean(early), geomean(early_large), geomean(untuned),
    geomean(floor), geomean(composed), geomean(gain), geomean(share), min(worst), min(worst_untuned), sum(cells)
FROM scores GROUP BY sheet, mode;

CREATE VIEW shown_scores AS
SELECT *, coalesce(family, styled('strong', 'overall')) AS title, family ISNULL AS is_overall FROM scores;

CREATE TABLE scored_sheets AS
SELECT sheets.*, iif(has_cub OR NOT has_pytorch, 'the best of ', '') || substr(iif(has_cub, ' and CUB' || coalesce(' ' || cub, ''), '')
    || iif(has_pytorch, ' and PyTorch', ''), 6) AS rival
FROM sheets JOIN (
    SELECT sheet, max(implementation LIKE 'cub%') AS has_cub, max(implementation = 'pytorch') AS has_pytorch
    FROM cells GROUP BY sheet) ON sheet = id
WHERE id IN (SELECT sheet FROM scores WHERE coalesce(score, early, untuned) NOTNULL);

CREATE VIEW losses AS SELECT * FROM points WHERE loses(ours, peer);

CREATE VIEW loss_counts AS
SELECT sheet, sum(loses(ours, peer)) AS slower, count(*) AS cells FROM points WHERE peer / ours NOTNULL GROUP BY sheet;

-- A policy is its variant and then NAME=VALUE words. The variant counts as one more parameter.
CREATE TABLE words AS
SELECT policy, substr(policy, 1, instr(policy || ' ', ' ') - 1) AS variant,
    iif(key = 0, 'variant', substr(value, 1, instr(value, '=') - 1)) AS parameter,
    substr(value, instr(value, '=') + 1) AS choice
FROM (SELECT DISTINCT policy FROM trials), json_each('[' || replace(json_quote(policy), ' ', '","') || ']');
CREATE INDEX words_by_policy ON words(policy, parameter);

-- For each problem and size: what the worst value of a parameter costs when the rest are chosen as well as the trials
-- allow, within the variant that was fastest.
CREATE TABLE effects AS
WITH timed AS (SELECT * FROM trials WHERE outcome = 'ok' AND cold > 0),
fastest AS MATERIALIZED (
    SELECT run, family, problem, size_class, min(cold), substr(policy, 1, instr(policy || ' ', ' ') - 1) AS winner
    FROM timed GROUP BY run, family, problem, size_class),
choices AS (
    SELECT run, family, problem, size_class, iif(parameter = 'variant', '', variant) AS owner, parameter, choice,
        min(cold) AS cold
    FROM timed JOIN fastest USING (run, family, problem, size_class) JOIN words USING (policy)
    WHERE parameter = 'variant' OR variant = winner GROUP BY run, family, problem, size_class, parameter, choice)
SELECT run, family, size_class, parameter, best, max(cold) / min(cold) AS cost
FROM (SELECT *,
        first_value(choice) OVER (PARTITION BY run, family, problem, size_class, parameter ORDER BY cold, choice) AS best
    FROM choices)
GROUP BY run, family, problem, size_class, parameter HAVING count(*) > 1;
CREATE INDEX effects_by_family ON effects(run, family);

-- Each later run is held to the first source's run on the same GPU, or else to the first run of all.
CREATE TABLE pairs AS
WITH matched AS (
    SELECT id,
        coalesce((SELECT min(id) FROM runs AS early WHERE source = 1 AND late.source > 1 AND gpu = late.gpu), 1) AS base
    FROM runs AS late WHERE id > 1 AND (source > 1 OR (SELECT count(*) FROM sources) = 1)),
firsts AS (SELECT run, kind, min(id) AS sheet FROM sheets WHERE id IN (SELECT sheet FROM cells) GROUP BY run, kind),
shared AS (
    SELECT matched.id, early.sheet AS early_sheet, late.sheet AS late_sheet, min(early.kind)
    FROM matched JOIN firsts AS early ON early.run = base JOIN firsts AS late ON late.run = matched.id
    WHERE early.kind = late.kind AND early.kind != 'draws' GROUP BY matched.id)
SELECT matched.id, base, early_sheet, late_sheet, early.label AS early_label, late.label AS late_label
FROM matched LEFT JOIN shared USING (id) JOIN runs AS early ON early.id = base
JOIN runs AS late ON late.id = matched.id;

-- The floor is the same code in both runs, and so is CUB if its version is, so their moves show the machine's. `reach` is
-- how far one moved in a cell, with its spreads, as a ratio above 1; `way` is 1 for slower and -1 for faster.
CREATE TABLE moves AS
SELECT pair, family, name, mode, items, witness, way,
    max(iif(way * (ratio - 1) > tolerance, iif(way > 0, ratio, 1 / ratio) * doubt, 1)) AS reach
FROM settings, (SELECT 1 AS way UNION ALL SELECT -1), (
    SELECT pairs.id AS pair, family, name, mode, items, iif(implementation = 'floor', 'floor', 'cub') AS witness,
        late.us / early.us AS ratio,
        1 + coalesce(early.spread, 0) / early.us + coalesce(late.spread, 0) / late.us AS doubt
    FROM pairs JOIN cells AS early ON early.sheet = early_sheet
    JOIN cells AS late USING (family, name, mode, items, implementation)
    WHERE late.sheet = late_sheet AND (implementation = 'floor' OR implementation LIKE 'cub%'
        AND (SELECT cub FROM sheets WHERE id = early_sheet) IS (SELECT cub FROM sheets WHERE id = late_sheet)))
GROUP BY pair, family, name, mode, items, witness, way;

-- One move alone may be chance. It counts as far as the other witness moved in that cell, or as far as this one moved in
-- most cases of that mode and size. `most` and `least` are the furthest that count, each way.
CREATE TABLE drifts AS
WITH ranked AS (
    SELECT *, row_number() OVER (alike ORDER BY reach) = (count(*) OVER alike + 1) / 2 AS is_median FROM moves
    WINDOW alike AS (PARTITION BY pair, mode, items, witness, way)),
supported AS (
    SELECT *, min(reach, max(reach * is_median) OVER (PARTITION BY pair, mode, items, witness, way)) AS widely
    FROM ranked),
counted AS (
    SELECT pair, family, name, mode, items, way, nullif(max(max(widely), iif(count(*) > 1, min(reach), 1)), 1) AS reach
    FROM supported GROUP BY pair, family, name, mode, items, way)
SELECT pair, family, name, mode, items, max(reach) FILTER (WHERE way > 0) AS most,
    1 / max(reach) FILTER (WHERE way < 0) AS least
FROM counted GROUP BY pair, family, name, mode, items;

-- `drift` is how much of a change, in its direction, the machine accounts for.
CREATE TABLE changes AS
WITH both AS (
    SELECT pairs.id AS pair, family, name, mode, items, early.ours AS was, late.ours AS now,
        coalesce(early.spread, 0) AS early_spread, coalesce(late.spread, 0) AS late_spread
    FROM pairs JOIN points AS early ON early.sheet = early_sheet JOIN points AS late USING (family, name, mode, items)
    WHERE late.sheet = late_sheet AND early.ours NOTNULL AND late.ours NOTNULL)
SELECT pair, family, name, mode, items, was, now, was / now AS speedup, drift, CASE
    WHEN abs(now - was) <= max(tolerance * was, 0.5, early_spread + late_spread) THEN 'same'
    WHEN iif(now > was, 1, -1) * (now - drift * was)
        <= max(tolerance * drift * was, 0.5, drift * early_spread + late_spread) THEN 'machine'
    WHEN now > was THEN 'slower' ELSE 'faster' END AS verdict
FROM settings, (SELECT *, coalesce(iif(now > was, most, least), 1) AS drift
    FROM both LEFT JOIN drifts USING (pair, family, name, mode, items));

-- Where only the earlier run has a benchmark, the tuner's times are compared, and all the benchmark's are missing.
CREATE TABLE tallies AS
SELECT pairs.*, count(pair) AS compared, count(*) FILTER (WHERE verdict = 'faster') AS faster,
    count(*) FILTER (WHERE verdict = 'slower') AS slower, count(*) FILTER (WHERE verdict = 'machine') AS with_machine,
    (SELECT count(ours) FROM points WHERE sheet IN (early_sheet, (SELECT sheet FROM main_sheets WHERE run = base)))
        - count(pair) AS missing
FROM pairs LEFT JOIN changes ON pair = id GROUP BY id
