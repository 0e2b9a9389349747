"""Holds the output of docs/examples/tpch.c to DuckDB's answers, which it works out exactly, in decimals."""

import math
import sys
from pathlib import Path

import duckdb

TABLE = """
    CREATE TABLE lineitem (l_shipdate DATE, l_quantity DECIMAL(15, 2), l_extendedprice DECIMAL(15, 2),
        l_discount DECIMAL(15, 2), l_tax DECIMAL(15, 2), l_returnflag TEXT, l_linestatus TEXT)"""

Q1 = """
    SELECT 'Q1', l_returnflag, l_linestatus, sum(l_quantity), sum(l_extendedprice),
        sum(l_extendedprice * (1 - l_discount)), sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)),
        avg(l_quantity), avg(l_extendedprice), avg(l_discount), count(*)
    FROM lineitem WHERE l_shipdate <= DATE '1998-12-01' - INTERVAL 90 DAY
    GROUP BY l_returnflag, l_linestatus ORDER BY l_returnflag, l_linestatus"""

Q6 = """
    SELECT 'Q6', sum(l_extendedprice * l_discount) FROM lineitem
    WHERE l_shipdate >= DATE '1994-01-01' AND l_shipdate < DATE '1994-01-01' + INTERVAL 1 YEAR
        AND l_discount BETWEEN 0.06 - 0.01 AND 0.06 + 0.01 AND l_quantity < 24"""


def agree(found: str, wanted: object) -> bool:
    if isinstance(wanted, str | int):
        return found == str(wanted)
    return math.isclose(float(found), float(str(wanted)), rel_tol=1e-10)


def main(table: str, answers: str) -> None:
    database = duckdb.connect()
    database.execute(TABLE)
    database.execute("INSERT INTO lineitem SELECT * FROM read_csv(?, header = true, all_varchar = true)", [table])
    wanted = database.execute(Q1).fetchall() + database.execute(Q6).fetchall()
    for line, row in zip(Path(answers).read_text().splitlines(), wanted, strict=True):
        if not all(agree(found, value) for found, value in zip(line.split(), row, strict=True)):
            sys.exit(f"the example has\n  {line}\nand DuckDB has\n  {row}")


if __name__ == "__main__":
    main(*sys.argv[1:])
