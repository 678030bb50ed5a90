"""Prints as JSON the TPC-H and TPC-DS schemas and queries, with sqlglot's sources for each output column."""

import json
import sys
from importlib.resources import files

import duckdb
import sqlglot
from sqlglot import exp
from sqlglot.lineage import to_node
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import build_scope
from sqlglot.schema import ensure_schema

DIALECT = "duckdb"
GENERATORS = {"tpch": "dbgen", "tpcds": "dsdgen"}


def sources_by_position(sql, schema):
    """The steps of sqlglot's lineage(), but by position, since some columns have no name or share one."""
    tree = sqlglot.parse_one(sql, dialect=DIALECT)
    query = qualify(tree, dialect=DIALECT, schema=schema, validate_qualify_columns=False, identify=False)
    scope = build_scope(query)
    for position in range(len(query.selects)):
        nodes = to_node(position, scope, DIALECT, schema=schema, trim_selects=False).walk()
        leaves = (node for node in nodes if isinstance(node.source, exp.Table))
        yield sorted({f"{leaf.source.name}.{exp.to_column(leaf.name).name}" for leaf in leaves})


def read_suite(name):
    database = duckdb.connect(config={"autoinstall_known_extensions": False})
    extension = files(f"duckdb_extension_{name}") / "extensions" / f"v{duckdb.__version__}" / f"{name}.duckdb_extension"
    database.load_extension(str(extension))
    database.execute(f"CALL {GENERATORS[name]}(sf = 0)")
    tables = {}
    listing = "SELECT table_name, column_name, data_type FROM information_schema.columns ORDER BY 1, ordinal_position"
    for table, column, data_type in database.execute(listing).fetchall():
        tables.setdefault(table, {})[column] = data_type
    schema = ensure_schema(tables, dialect=DIALECT)
    queries = [
        {"number": number, "sql": sql, "names": database.sql(sql).columns, "sources": list(sources_by_position(sql, schema))}
        for number, sql in database.execute(f"SELECT query_nr, query FROM {name}_queries() ORDER BY 1").fetchall()
    ]
    return {"name": name, "tables": {table: list(columns) for table, columns in tables.items()}, "queries": queries}


json.dump({"version": sqlglot.__version__, "suites": [read_suite(name) for name in GENERATORS]}, sys.stdout)
