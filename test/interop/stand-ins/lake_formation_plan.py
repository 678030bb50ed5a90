"""Runs lines for the AWS CLI in moto, and prints what `list-permissions` then would."""
import json
import shlex
import sys

import boto3
from moto import mock_aws

with mock_aws():
    client = boto3.client("lakeformation", region_name="eu-west-1")
    for line in json.load(sys.stdin):
        _, _, command, _, text = shlex.split(line)
        getattr(client, command.replace("-", "_"))(**json.loads(text))
    print(json.dumps(client.list_permissions()))
