-- The costs of :sheet, each beside its target.

SELECT 'Costs' AS heading;
SELECT 'For each cost, the case that comes nearest to its target, and every case that misses it.' AS paragraph;

WITH names(kind, place, title) AS (VALUES
    ('warm_call', 1, 'Host time of a warm call, above a bare launch'),
    ('first_call_cached', 2, 'First call, kernel cached'),
    ('first_call_compiled', 3, 'First call, kernel compiled'), ('scratch', 4, 'Scratch on the device'),
    ('host_memory', 5, 'Host memory')),
ranked AS (
    SELECT *, row_number() OVER (PARTITION BY kind ORDER BY value / target DESC, family, name) AS standing,
        iif(unit = 'bytes', 1 << 20, iif(target >= 1e3, 1e3, 1)) AS scale,
        iif(unit = 'bytes', ' MiB', iif(target >= 1e3, ' ms', ' µs')) AS suffix
    FROM costs WHERE sheet = :sheet)
SELECT coalesce(title, kind) AS "Cost", family || '/' || name AS "Case", figure(value / scale) || suffix AS "Measured",
    figure(target / scale) || suffix AS "Target", iif(value > target, styled('bad', 'missed'), 'met') AS "Verdict"
FROM ranked LEFT JOIN names USING (kind) WHERE standing = 1 OR value > target ORDER BY place NULLS LAST, kind, standing;
