"""Commands run without a new process, for tests that would import scikit-learn in each."""

import json

from click.testing import CliRunner

from sorterd.cli.main import sorterd


def run(*words, status=0):
    result = CliRunner().invoke(sorterd, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def json_of(*words):
    return json.loads(run(*words, "--json").stdout)
