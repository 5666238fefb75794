"""The program run in the test's own process, which has made the slow imports already."""

import json
import logging

from click.testing import CliRunner

from sorterd.cli.main import sorterd


def run(*words, status=0):
    loggers = {each: each.handlers[:] for each in map(logging.getLogger, ("", "sorterd"))}
    try:
        done = CliRunner().invoke(sorterd, list(map(str, words)), catch_exceptions=False)
    finally:
        for logger, handlers in loggers.items():
            logger.handlers = handlers
    assert done.exit_code == status, done.output
    return done


def output_of(*words, status=0):
    return run(*words, status=status).output


def json_of(*words):
    return json.loads(run(*words, "--json").stdout)
