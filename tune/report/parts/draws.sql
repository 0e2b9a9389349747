-- The cases of :sheet, which were drawn at random.

SELECT 'Cases' || coalesce(' of ' || drawn_family, '') || ' that nobody tuned for'
    || iif(portable, ', with the instructions of sm_75 alone', '') AS heading
FROM sheets WHERE id = :sheet;

SELECT format('%d cases were drawn from seed %s: any operator, type, count and alignment. Each is timed cold beside %s%s.',
    (SELECT count(*) FROM points WHERE sheet = id AND mode = 'cold'), seed, rival,
    iif((SELECT count(untuned) FROM points WHERE sheet = id), ', with the stored policies and with the defaults alone', ''))
    || coalesce((SELECT format(' In a loop, where the host''s time counts too, they score %s, and at worst %s.',
        ratio(score), ratio(worst)) FROM scores WHERE sheet = id AND mode = 'stream' AND family ISNULL), '') AS paragraph
FROM scored_sheets WHERE id = :sheet;

SELECT 'draws' AS chart, 'Times as fast as ' || rival || ', draw by draw', NULL, panel, family, style, items, speedup
FROM (SELECT *, 'With the stored policies' AS panel, peer / ours AS speedup FROM points
    UNION ALL SELECT *, 'Untuned', peer / untuned FROM points)
JOIN families USING (family) JOIN scored_sheets ON id = sheet
WHERE sheet = :sheet AND mode = 'cold' AND speedup NOTNULL ORDER BY panel DESC, family, items, name;

SELECT title AS "Family", cells AS "Draws", graded(score) AS "Score", graded(large) AS "From 2^24",
    ratio(worst) AS "Worst", graded(untuned) AS "Untuned", ratio(worst_untuned) AS "Worst untuned",
    ratio(gain) AS "Gain from tuning"
FROM shown_scores WHERE sheet = :sheet AND mode = 'cold' ORDER BY is_overall DESC, family;

SELECT 'The ten worst draws, and every other that is slower than its best peer' AS subheading;

SELECT family AS "Family", styled('code', coalesce(label, name)) AS "Case", items(items) AS "Items",
    figure(ours) AS "warptune, µs", against AS "Against", figure(peer) AS "Its µs",
    styled(iif(loses(ours, peer), 'bad', NULL), ratio(peer / ours)) AS "Score", ratio(peer / untuned) AS "Untuned"
FROM (SELECT *, row_number() OVER (ORDER BY peer / ours, family, name) AS place
    FROM points WHERE sheet = :sheet AND mode = 'cold' AND peer / ours NOTNULL)
WHERE place <= 10 OR loses(ours, peer) ORDER BY place;
