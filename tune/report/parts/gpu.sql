-- The report of one :run, whose main sheet is :sheet.

SELECT 'warptune on ' || gpu || iif(label = gpu, '', ': ' || label) AS title FROM runs WHERE id = :run;
SELECT 'overview' AS include;

SELECT 'Untuned is the score with the default policies, as on a GPU that was never tuned for, and the gain is their '
    || 'time over that with the stored policies. Floor is the score of a kernel that only moves the bytes, which is '
    || 'about the most that anything could reach.' AS paragraph
FROM scored_sheets WHERE id = :sheet;

SELECT 'Timed and shown below, but in no score: ' || group_concat(name, ', ') || '.' AS paragraph
FROM (SELECT DISTINCT sheet, name FROM points WHERE sheet = :sheet AND unscored ORDER BY name) GROUP BY sheet;

SELECT 'Further runs of the benchmark, in the files beside the first:' AS paragraph
WHERE EXISTS (SELECT * FROM scored_sheets WHERE run = :run AND kind = 'bench' AND id != :sheet);
SELECT rival AS "Against", day AS "Date", mode AS "Mode", graded(score) AS "Score", graded(large) AS "From 2^24",
    cells AS "Cells", (SELECT count(*) FROM losses WHERE sheet = id AND mode = scores.mode) AS "Slower"
FROM scored_sheets JOIN scores ON sheet = id WHERE run = :run AND kind = 'bench' AND id != :sheet AND family ISNULL
ORDER BY id, mode;

SELECT 'losses' AS include FROM scored_sheets WHERE id = :sheet;

SELECT 'family' AS include, family FROM (SELECT family FROM points WHERE sheet = :sheet
    UNION SELECT family FROM policies WHERE run = :run UNION SELECT family FROM trials WHERE run = :run)
ORDER BY family;

SELECT 'draws' AS include, id AS sheet FROM scored_sheets WHERE run = :run AND kind = 'draws'
ORDER BY portable IS TRUE, drawn_family, id;
SELECT 'costs' AS include, sheet FROM costs JOIN sheets ON id = sheet WHERE run = :run ORDER BY id LIMIT 1;
SELECT 'method' AS include;
