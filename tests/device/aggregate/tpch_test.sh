#!/usr/bin/env bash
# The example's answers to TPC-H's queries 1 and 6 are DuckDB's.
set -euo pipefail
build=${BUILD:-build}
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

"$build/examples/tpch" 100003 "$folder/lineitem.csv" >"$folder/answers"
env -u LD_PRELOAD "$build/tools-python/bin/python" -B tests/device/aggregate/tpch_duckdb.py "$folder/lineitem.csv" "$folder/answers"
