-- All that is worked out from results: scores, losses, what parameters are worth, and changes between runs.

-- A run goes by its GPU's name where that tells it from the others.
UPDATE runs SET label = CASE
    WHEN (SELECT count(*) FROM runs AS other WHERE other.gpu = runs.gpu) = 1 THEN gpu
    ELSE (SELECT rtrim(label, '/') FROM sources WHERE id = source)
        || iif((SELECT count(*) FROM runs AS other WHERE other.source = runs.source) = 1, '',
            format(' (%s, %d SMs)', gpu, sm_count)) END;

-- The tuner timed its winners beside the defaults and the floor, which makes a sheet without CUB.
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
CREATE INDEX cells_by_family ON cells(sheet, family);

-- The sheet that a run's report is about: its first benchmark, or else the tuner's.
CREATE TABLE main_sheets AS
SELECT run, min(id) AS sheet FROM sheets WHERE kind != 'draws' AND id IN (SELECT sheet FROM cells) GROUP BY run;

-- `style` keeps a family's colour the same in every chart.
CREATE TABLE families(family TEXT PRIMARY KEY, style INTEGER);
INSERT INTO families
SELECT family, row_number() OVER (ORDER BY family) FROM (SELECT family FROM cells UNION SELECT family FROM trials);

-- The implementations side by side.
CREATE TABLE points AS
SELECT sheet, family, name, mode, items, max(bytes) AS bytes, max(label) AS label, max(inexact) AS inexact,
    max(unscored) AS unscored,
    max(us) FILTER (WHERE implementation = 'warptune') AS ours,
    max(spread) FILTER (WHERE implementation = 'warptune') AS spread,
    max(us) FILTER (WHERE implementation = 'default') AS untuned,
    max(us) FILTER (WHERE implementation = 'cub') AS cub,
    max(us) FILTER (WHERE implementation = 'cub_composed') AS composed,
    max(us) FILTER (WHERE implementation = 'floor') AS floor
FROM cells GROUP BY sheet, family, name, mode, items;
CREATE UNIQUE INDEX points_by_name ON points(sheet, family, name, mode, items);

-- A family's score is a geometric mean over its cells. The overall one, with no family, is that of the families'.
CREATE TABLE scores AS
SELECT sheet, family, mode, geomean(cub / ours) AS score,
    geomean(cub / ours) FILTER (WHERE items >= 1 << 24) AS large, geomean(cub / untuned) AS untuned,
    geomean(cub / floor) AS floor, geomean(composed / ours) AS composed, geomean(untuned / ours) AS gain,
    geomean(floor / ours) AS share, min(cub / ours) AS worst, min(cub / untuned) AS worst_untuned, count(*) AS cells
FROM points WHERE NOT unscored GROUP BY sheet, family, mode;
INSERT INTO scores
SELECT sheet, NULL, mode, geomean(score), geomean(large), geomean(untuned), geomean(floor), geomean(composed),
    geomean(gain), geomean(share), min(worst), min(worst_untuned), sum(cells)
FROM scores GROUP BY sheet, mode;

CREATE VIEW shown_scores AS
SELECT *, coalesce(family, styled('strong', 'overall')) AS title, family ISNULL AS is_overall FROM scores;

CREATE VIEW scored_sheets AS
SELECT *, 'CUB' || coalesce(' ' || cub, '') AS rival FROM sheets
WHERE id IN (SELECT sheet FROM scores WHERE coalesce(score, untuned) NOTNULL);

CREATE TABLE losses AS
SELECT sheet, family, name, mode, items, ours, against, theirs
FROM (SELECT *, 'cub' AS against, cub AS theirs FROM points UNION ALL SELECT *, 'cub_composed', composed FROM points)
WHERE ours - theirs > max(0.03 * theirs, 0.5);
CREATE INDEX losses_by_name ON losses(sheet, family, name, mode, items);

CREATE VIEW loss_counts AS
SELECT sheet, (SELECT count(*) FROM losses WHERE sheet = points.sheet AND against = 'cub') AS slower, count(*) AS cells
FROM points WHERE cub / ours NOTNULL GROUP BY sheet;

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
SELECT matched.id, early_sheet, late_sheet, early.label AS early_label, late.label AS late_label
FROM matched LEFT JOIN shared USING (id) JOIN runs AS early ON early.id = base
JOIN runs AS late ON late.id = matched.id;

CREATE TABLE changes AS
SELECT pairs.id AS pair, early.family, early.name, early.mode, early.items, early.ours AS was, late.ours AS now,
    early.ours / late.ours AS speedup,
    CASE WHEN abs(late.ours - early.ours)
            <= max(tolerance * early.ours, 0.5, coalesce(early.spread, 0) + coalesce(late.spread, 0)) THEN 'same'
        WHEN late.ours > early.ours THEN 'slower' ELSE 'faster' END AS verdict
FROM settings, pairs JOIN points AS early ON early.sheet = early_sheet
JOIN points AS late ON (late.sheet, late.family, late.name, late.mode, late.items)
    = (late_sheet, early.family, early.name, early.mode, early.items)
WHERE early.ours NOTNULL AND late.ours NOTNULL;

CREATE VIEW tallies AS
SELECT pairs.*, count(pair) AS compared, count(*) FILTER (WHERE verdict = 'faster') AS faster,
    count(*) FILTER (WHERE verdict = 'slower') AS slower,
    (SELECT count(ours) FROM points WHERE sheet = early_sheet) - count(pair) AS missing
FROM pairs LEFT JOIN changes ON pair = id GROUP BY id
