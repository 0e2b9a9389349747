-- The table of scores of :sheet: against CUB, or without it against the defaults and the floor.

SELECT title AS "Family", mode AS "Mode", graded(score) AS "Score", graded(large) AS "From 2^24",
    ratio(untuned) AS "Untuned", ratio(floor) AS "Floor", ratio(composed) AS "Against composed"
FROM shown_scores WHERE sheet = :sheet AND sheet IN (SELECT id FROM scored_sheets)
ORDER BY is_overall DESC, family, mode;

SELECT title AS "Family", mode AS "Mode", graded(gain) AS "Gain from tuning", percent(share) AS "Share of the floor",
    cells AS "Cells"
FROM shown_scores WHERE sheet = :sheet AND sheet NOT IN (SELECT id FROM scored_sheets)
ORDER BY is_overall DESC, family, mode;
