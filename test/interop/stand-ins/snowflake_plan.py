"""Runs statements in fakesnow, and prints the columns that it then has."""
import json
import sys

import fakesnow
import snowflake.connector

with fakesnow.patch():
    cursor = snowflake.connector.connect(database="shop", schema="raw").cursor()
    for statement in json.load(sys.stdin):
        cursor.execute(statement)
    cursor.execute("select table_name, column_name from information_schema.columns where table_schema = 'RAW'")
    print(json.dumps(cursor.fetchall()))
