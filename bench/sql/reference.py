"""Answers one JSON request on each line of its input, with sqlglot's lineage or with the TPC queries."""

import json
import logging
import sys
import time
from importlib.resources import files

import duckdb
import sqlglot
from sqlglot import exp
from sqlglot.lineage import lineage, to_node
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import build_scope
from sqlglot.schema import ensure_schema

GENERATORS = {"tpch": "dbgen", "tpcds": "dsdgen"}


def sources_by_position(query, schema, dialect):
    """The steps of sqlglot's lineage(), but by position, since some columns have no name or share one."""
    query = qualify(query, dialect=dialect, schema=schema, validate_qualify_columns=False, identify=False)
    scope = build_scope(query)
    for position in range(len(query.selects)):
        nodes = to_node(position, scope, dialect, schema=schema, trim_selects=False).walk()
        leaves = (node for node in nodes if isinstance(node.source, exp.Table))
        yield sorted({f"{leaf.source.name}.{exp.to_column(leaf.name).name}" for leaf in leaves})


def schema_of(tables, dialect):
    return ensure_schema({table: dict.fromkeys(columns, "text") for table, columns in tables.items()}, dialect=dialect)


def read_suite(name):
    database = duckdb.connect(config={"autoinstall_known_extensions": False})
    extension = files(f"duckdb_extension_{name}") / "extensions" / f"v{duckdb.__version__}" / f"{name}.duckdb_extension"
    database.load_extension(str(extension))
    database.execute(f"CALL {GENERATORS[name]}(sf = 0)")
    tables = {}
    listing = "SELECT table_name, column_name FROM information_schema.columns ORDER BY 1, ordinal_position"
    for table, column in database.execute(listing).fetchall():
        tables.setdefault(table, []).append(column)
    schema = schema_of(tables, "duckdb")
    queries = [
        {
            "number": number,
            "sql": sql,
            "names": database.sql(sql).columns,
            "sources": list(sources_by_position(sqlglot.parse_one(sql, dialect="duckdb"), schema, "duckdb")),
        }
        for number, sql in database.execute(f"SELECT query_nr, query FROM {name}_queries() ORDER BY 1").fetchall()
    ]
    return {"name": name, "tables": tables, "queries": queries}


def suites():
    is_compiled = not sqlglot.parser.__file__.endswith(".py")
    return {"version": sqlglot.__version__, "compiled": is_compiled, "suites": [read_suite(name) for name in GENERATORS]}


def milliseconds(tables, queries):
    """Its fastest way to the lineage of all columns: one call, with no copy of the tree and the schema built before."""
    schema = schema_of(tables, "duckdb")
    start = time.perf_counter()
    for sql in queries:
        lineage(None, sql, schema=schema, dialect="duckdb", trim_selects=False, copy=False)
    return 1000 * (time.perf_counter() - start)


def written_columns(sql, columns, schema, dialect):
    """The sources of each column that a CREATE … AS or an INSERT fills. None where sqlglot gives no answer."""
    try:
        statement = sqlglot.parse_one(sql, dialect=dialect)
        listed = [name.name for name in statement.this.expressions] if isinstance(statement.this, exp.Schema) else []
        return dict(zip(listed or columns, sources_by_position(statement.expression.unnest(), schema, dialect)))
    except Exception:
        return None


def warehouse(tables, statements, dialect):
    schemas = {}
    for name, columns in tables.items():
        schemas.setdefault(name.split(".")[0], {})[name.split(".")[1]] = dict.fromkeys(columns, "text")
    schema = ensure_schema(schemas, dialect=dialect)
    return [written_columns(each["sql"], list(tables[each["target"]]), schema, dialect) for each in statements]


logging.disable(logging.WARNING)
for line in sys.stdin:
    request = json.loads(line)
    answer = {"suites": suites, "milliseconds": milliseconds, "warehouse": warehouse}[request.pop("ask")]
    print(json.dumps(answer(**request)), flush=True)
