-- The short report, as an index of the full ones.

SELECT 'comparison' AS include WHERE EXISTS (SELECT * FROM pairs);
SELECT 'Results' AS title WHERE NOT EXISTS (SELECT * FROM pairs);
SELECT 'overview' AS include, id AS run, sheet, 'heading' AS headed
FROM runs LEFT JOIN main_sheets ON run = id ORDER BY id;
