-- The cases of :sheet, which were drawn at random.

SELECT 'Cases that nobody tuned for' || iif(portable, ', with the instructions of sm_75 alone', '') AS heading
FROM sheets WHERE id = :sheet;

SELECT format('%d cases were drawn from seed %s: any operator, type, count and alignment. Each is timed cold beside '
    || '%s, with the stored policies and with the defaults alone.',
    (SELECT count(*) FROM points WHERE sheet = id), seed, rival) AS paragraph
FROM scored_sheets WHERE id = :sheet;

SELECT 'draws' AS chart, 'Times as fast as ' || rival || ', draw by draw', NULL, panel, family, style, items, speedup
FROM (SELECT *, 'With the stored policies' AS panel, cub / ours AS speedup FROM points
    UNION ALL SELECT *, 'Untuned', cub / untuned FROM points)
JOIN families USING (family) JOIN scored_sheets ON id = sheet
WHERE sheet = :sheet AND speedup NOTNULL ORDER BY panel DESC, family, items, name;

SELECT title AS "Family", cells AS "Draws", graded(score) AS "Score", graded(large) AS "From 2^24",
    ratio(worst) AS "Worst", graded(untuned) AS "Untuned", ratio(worst_untuned) AS "Worst untuned"
FROM shown_scores WHERE sheet = :sheet AND mode = 'cold' ORDER BY is_overall DESC, family;

SELECT 'The ten worst draws, and every other that is slower than CUB' AS subheading;

SELECT family AS "Family", styled('code', coalesce(label, name)) AS "Case", items(items) AS "Items",
    figure(ours) AS "warptune, µs", figure(cub) AS "CUB, µs",
    styled(iif(loses, 'bad', NULL), ratio(cub / ours)) AS "Score", ratio(cub / untuned) AS "Untuned"
FROM (SELECT *, row_number() OVER (ORDER BY cub / ours, family, name) AS place,
        (family, name) IN (SELECT family, name FROM losses WHERE sheet = :sheet AND against = 'cub') AS loses
    FROM points WHERE sheet = :sheet AND cub / ours NOTNULL)
WHERE place <= 10 OR loses ORDER BY place;
