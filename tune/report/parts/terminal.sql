-- What is printed: the scores of each run, or of :sheet when this part includes itself for one, and then the changes.

SELECT 'terminal' AS include, sheets.id AS sheet FROM sheets
WHERE :sheet ISNULL AND (kind = 'draws' OR id IN (SELECT sheet FROM main_sheets))
ORDER BY run, kind = 'draws', portable IS TRUE, drawn_family, id;

SELECT label || iif(kind = 'draws', ', cases' || coalesce(' of ' || drawn_family, '') || ' drawn from seed ' || seed, '')
    || iif(portable, ', with the instructions of sm_75 alone', '')
    || coalesce(': times as fast as ' || rival, '') AS heading
FROM sheets JOIN runs ON runs.id = sheets.run
LEFT JOIN (SELECT id AS scored, rival FROM scored_sheets) ON scored = sheets.id
WHERE sheets.id = :sheet;
SELECT 'scores' AS include WHERE :sheet NOTNULL;
SELECT format('Slower than the best peer by more than 3%% and 0.5 µs: %d of %d cells', slower, cells) AS paragraph
FROM loss_counts WHERE sheet = :sheet;

SELECT format('%s against %s: of %d cells, %d faster and %d slower beyond the noise', late_label, early_label, compared,
    faster, slower) || iif(with_machine, format('; %d moved with the machine', with_machine), '')
    || iif(missing, format('; %d more have no time now', missing), '') AS paragraph
FROM tallies WHERE :sheet ISNULL ORDER BY id;

SELECT late_label AS "Slowed the most", format('%s/%s/%s/%s', family, name, mode, items(items)) AS "Cell",
    figure(was) AS "Was, µs", figure(now) AS "Is, µs"
FROM changes JOIN pairs ON id = pair WHERE :sheet ISNULL AND verdict = 'slower'
ORDER BY speedup, pair, family, name, mode, items LIMIT 10;
