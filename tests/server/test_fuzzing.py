"""schemathesis, on the published spec."""

import json
import subprocess
import sys

import pytest

from ledger import limits
from tests.support.common import disputed, working

CHECKS = "not_a_server_error,content_type_conformance,response_schema_conformance"


def without_great_length(schema):
    """No made-up text is that long, and schemathesis would spend most of its time folding it into the pattern."""
    if "pattern" in schema and schema.get("maxLength", 0) >= limits.TEXT_LENGTH:
        del schema["maxLength"]
    return schema


def fuzz(served, folder, spec, *options):
    command = [sys.executable, "-m", "schemathesis.cli", "run", spec, "--url", served.url, "--checks", CHECKS]
    command += ["--header", f"Authorization: Bearer {served.token()}", "--seed", 1, "--generation-database", "none"]
    command += ["--request-timeout", 2 * limits.REQUEST_SECONDS, "--suppress-health-check", "all", *options]
    done = subprocess.run([str(each) for each in command], cwd=folder, capture_output=True, text=True, timeout=1800)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_few_made_up_requests_for_each_route_get_no_server_error(served, db, repo, tmp_path):
    disputed(db, repo)
    spec = served.client(token="").get("/openapi.json").json(object_hook=without_great_length)
    (tmp_path / "openapi.json").write_text(json.dumps(spec))
    with working(db):
        fuzz(served, tmp_path, "openapi.json", "--phases", "fuzzing", "--max-examples", 4)


@pytest.mark.long
def test_many_get_none(served, db, repo, tmp_path):
    disputed(db, repo)
    with working(db):
        fuzz(served, tmp_path, f"{served.url}/openapi.json", "--phases", "coverage,fuzzing", "--max-examples", 100)
