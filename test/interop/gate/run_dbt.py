"""Runs dbt once for each line of arguments, in one process, since starting dbt takes longer than building a small project."""
import json
import sys

from dbt.cli.main import dbtRunner

answers, sys.stdout = sys.stdout, sys.stderr
for line in sys.stdin:
    outcome = dbtRunner().invoke([*json.loads(line), "--log-level", "none", "--log-level-file", "none"])
    results = getattr(outcome.result, "results", None) or []
    errors = [str(one.message) for one in results if getattr(one, "status", "") == "error"]
    if outcome.exception:
        errors.append(str(outcome.exception))
    print(json.dumps(errors), file=answers, flush=True)
