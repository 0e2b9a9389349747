-- What `tune report --json` prints. docs/reports.md describes it.
WITH lists AS (
    SELECT sheet, json_group_array(json_object('family', family, 'mode', mode, 'score', round(score, 4),
        'large', round(large, 4), 'early', round(early, 4), 'early_large', round(early_large, 4),
        'default', round(untuned, 4), 'floor', round(floor, 4),
        'composed', round(composed, 4), 'gain', round(gain, 4), 'share', round(share, 4), 'cells', cells)) AS list
    FROM (SELECT * FROM scores ORDER BY sheet, family ISNULL, family, mode) GROUP BY sheet)
SELECT json_object(
    'results', (SELECT json_group_array(json_object(
        'label', label, 'gpu', gpu, 'cub', (SELECT cub FROM sheets WHERE id = main.sheet),
        'scores', json(coalesce((SELECT list FROM lists WHERE sheet = main.sheet), '[]')),
        'losses', (SELECT json_group_array(json_object('family', family, 'case', name, 'mode', mode, 'items', items,
            'us', ours, 'against', against, 'against_us', peer)) FROM losses WHERE sheet = main.sheet),
        'draws', (SELECT json_group_array(json_object('seed', seed, 'portable', json(iif(portable, 'true', 'false')),
            'family', drawn_family, 'scores', json(list)))
            FROM sheets JOIN lists ON sheet = sheets.id WHERE run = runs.id AND kind = 'draws')))
        FROM runs LEFT JOIN main_sheets AS main ON run = runs.id),
    'comparisons', (SELECT json_group_array(json_object(
        'before', early_label, 'after', late_label, 'compared', compared, 'missing', missing, 'faster', faster,
        'slower', slower, 'with_machine', with_machine,
        'changes', (SELECT json_group_array(json_object('family', family, 'case', name, 'mode', mode, 'items', items,
            'before_us', was, 'after_us', now, 'drift', round(drift, 4), 'verdict', verdict))
            FROM changes WHERE pair = id AND verdict IN ('faster', 'slower'))))
        FROM tallies))
