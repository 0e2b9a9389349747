-- The whole report: the comparison, if there is more than one run, and then each run. document.h explains parts.

SELECT 'comparison' AS include WHERE EXISTS (SELECT * FROM pairs);
SELECT 'gpu' AS include, id AS run, sheet FROM runs LEFT JOIN main_sheets ON run = id ORDER BY id;
