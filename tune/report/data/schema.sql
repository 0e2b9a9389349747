-- The tables that results are read into. Times are in microseconds. ?1 is the tolerance of comparisons.

CREATE TABLE settings AS SELECT ?1 AS tolerance;

-- `folder` is set if the source stands directly in the report's folder, so that it can be linked.
CREATE TABLE sources(id INTEGER PRIMARY KEY, label TEXT, folder TEXT);

-- The versions are those of the tuning.
CREATE TABLE runs(
    id INTEGER PRIMARY KEY, source INTEGER, gpu TEXT, arch INTEGER, sm_count INTEGER, driver INTEGER, nvrtc INTEGER,
    warptune TEXT, label TEXT, stand_in AS (gpu LIKE 'CPU stand-in%'), UNIQUE(source, gpu, arch, sm_count));

-- Times that were taken together. The kind is 'bench' or 'draws' for a file, and 'tune' for the tuner's own.
CREATE TABLE sheets(
    id INTEGER PRIMARY KEY, run INTEGER, kind TEXT, driver TEXT, cuda TEXT, cub TEXT, warptune TEXT, day TEXT,
    seed TEXT, portable INTEGER, drawn_family TEXT);

CREATE TABLE cells(
    sheet INTEGER, family TEXT, name TEXT, mode TEXT, items INTEGER, implementation TEXT, us REAL, spread REAL,
    bytes INTEGER, inexact INTEGER, unscored INTEGER, label TEXT);

CREATE TABLE costs(sheet INTEGER, kind TEXT, family TEXT, name TEXT, value REAL, unit TEXT, target REAL);

CREATE TABLE policies(
    run INTEGER, family TEXT, problem TEXT, size_class INTEGER, policy TEXT, cold REAL, stream REAL, noise REAL,
    default_cold REAL, default_stream REAL, floor_cold REAL, floor_stream REAL, bytes INTEGER, cases TEXT,
    tuned_at INTEGER);
CREATE INDEX policies_by_problem ON policies(run, family, problem, size_class);

-- Without the stale ones.
CREATE TABLE trials(
    run INTEGER, family TEXT, problem TEXT, size_class INTEGER, policy TEXT, outcome TEXT, cold REAL, reason TEXT);

-- Filled from implementations.h. `style` is the line's in a chart.
CREATE TABLE implementations(implementation TEXT PRIMARY KEY, title TEXT, is_peer INTEGER, style INTEGER);

CREATE TABLE modes AS
SELECT 'cold' AS mode, 'Cold: the GPU''s time for one call' AS meaning
UNION ALL SELECT 'stream', 'Stream: what a loop pays for each call'
