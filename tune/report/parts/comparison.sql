-- Several runs side by side, and then each against the one that it is held to.

SELECT 'Results compared' AS title;

SELECT 'Some of these times were taken on the CPU stand-in. They say nothing about any GPU.' AS warning
FROM runs WHERE stand_in LIMIT 1;

SELECT label AS "Results", coalesce(rival, 'untuned') AS "Against",
    graded(iif(rival ISNULL, cold.gain, cold.score)) AS "Cold", graded(cold.large) AS "From 2^24",
    graded(iif(rival ISNULL, stream.gain, stream.score)) AS "Stream", graded(stream.large) AS "From 2^24",
    ratio(cold.early) AS "Early, cold", ratio(stream.early) AS "Early, stream",
    (SELECT sum(cells) FROM scores WHERE sheet = main.sheet AND family ISNULL) AS "Cells"
FROM runs JOIN main_sheets AS main ON main.run = runs.id LEFT JOIN scored_sheets ON scored_sheets.id = main.sheet
LEFT JOIN scores AS cold ON cold.sheet = main.sheet AND cold.family ISNULL AND cold.mode = 'cold'
LEFT JOIN scores AS stream ON stream.sheet = main.sheet AND stream.family ISNULL AND stream.mode = 'stream'
ORDER BY runs.id;

SELECT format('A cell of warptune''s has changed if its times differ by more than %g%%, by more than 0.5 µs, and by '
    || 'more than the two spreads together. It moved with the machine if the floor and the same release of CUB both '
    || 'moved as far in that cell, or if one did so there and in most cases of that mode and size. '
    || 'Otherwise it is faster or slower.', 100 * tolerance) AS paragraph FROM settings;

SELECT 'changes' AS include, id AS pair FROM pairs ORDER BY id;
