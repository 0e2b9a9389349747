-- Checks and reads one of the benchmark's files, which docs/benchmark.md describes. ?1 is its source, and ?2 its text.

SELECT CASE
    WHEN json_type(?2, '$.format') = 'integer' AND ?2->>'format' > 1
    THEN refuse('it is from a newer warptune: upgrade', '')
    WHEN ?2->>'format' IS NOT 1 OR json_type(?2, '$.benchmarks') != 'array'
        OR json_type(?2, '$.context.gpu') IS NOT 'text' OR trim(?2->>'$.context.gpu') = ''
    THEN refuse('it is not what `make bench` writes: '
        || 'an object with a format, a context that names the GPU, and benchmarks', '')
END;

CREATE TEMP TABLE context AS
SELECT value, clean(value->>'gpu') AS gpu, coalesce(CAST(value->>'arch' AS INTEGER), 0) AS arch,
    coalesce(CAST(value->>'sm_count' AS INTEGER), 0) AS sm_count
FROM (SELECT ?2->'context' AS value);

INSERT OR IGNORE INTO runs(source, gpu, arch, sm_count) SELECT ?1, gpu, arch, sm_count FROM context;

INSERT INTO sheets
SELECT NULL, id, iif(value->>'seed' ISNULL, 'bench', 'draws'), clean(value->>'driver'), clean(value->>'cuda'),
    clean(value->>'cub'), clean(value->>'warptune'), clean(value->>'date'), clean(value->>'seed'), value->>'portable' IS 1,
    clean(value->>'family')
FROM context JOIN runs USING (gpu, arch, sm_count) WHERE source = ?1;

CREATE TEMP TABLE lines AS
SELECT (SELECT max(id) FROM sheets) AS sheet, value AS line,
    CASE WHEN type = 'object' AND json_type(value, '$.name') = 'text' AND length(value) <= 4096
        THEN '[' || replace(json_quote(clean(value->>'name')), '/', '","') || ']'
        ELSE refuse('a benchmark must be an object with a name, in at most 4096 characters', value) END AS parts
FROM json_each(?2, '$.benchmarks');

SELECT refuse('a benchmark is there twice', line) FROM lines GROUP BY parts HAVING count(*) > 1;

SELECT refuse('a cost must be named costs/KIND/FAMILY/CASE, and have a value, a target and the unit us or bytes', line)
FROM lines WHERE parts->>0 = 'costs' AND (
    json_array_length(parts) = 4 AND line->>'unit' IN ('us', 'bytes') AND line->>'value' BETWEEN -1e15 AND 1e15
    AND line->>'target' BETWEEN 0 AND 1e15) IS NOT TRUE;

SELECT CASE
    WHEN (json_array_length(parts) = 5 AND parts->>2 IN (SELECT mode FROM modes)
        AND parts->>3 IN (SELECT implementation FROM implementations)
        AND CAST(parts->>4 AS INTEGER) > 0 AND CAST(parts->>4 AS INTEGER) || '' = parts->>4) IS NOT TRUE
    THEN refuse('a cell must be named FAMILY/CASE/MODE/IMPLEMENTATION/ITEMS', line)
    WHEN (line->>'real_time' BETWEEN 1e-6 AND 1e12 AND coalesce(line->>'time_unit', 'us') = 'us'
        AND coalesce(line->>'spread', 0) BETWEEN 0 AND 1e12
        AND coalesce(line->>'bytes', 0) BETWEEN 0 AND 1e18) IS NOT TRUE
    THEN refuse('a cell must have a real_time above 0 in us, and its spread and bytes must not be below 0', line)
END FROM lines WHERE parts->>0 != 'costs';

INSERT INTO costs
SELECT sheet, parts->>1, parts->>2, parts->>3, line->>'value', line->>'unit', line->>'target'
FROM lines WHERE parts->>0 = 'costs';

INSERT INTO cells
SELECT sheet, parts->>0, parts->>1, parts->>2, parts->>4, parts->>3, line->>'real_time', line->>'spread',
    line->>'bytes', line->>'inexact' IS 1, line->>'unscored' IS 1, clean(line->>'label')
FROM lines WHERE parts->>0 != 'costs';

-- Each size is a column of the tables, and each family and case a part of a chart.
SELECT refuse('it has more than 100 families, 2000 cases or 100 sizes', '')
FROM cells JOIN sheets ON id = sheet WHERE id = (SELECT max(id) FROM sheets) GROUP BY id
HAVING count(DISTINCT family) > 100
    OR kind = 'bench' AND (count(DISTINCT family || '/' || name) > 2000 OR count(DISTINCT items) > 100);

DROP TABLE context;
DROP TABLE lines
