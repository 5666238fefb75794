"""Outside programs and corpora: a test that lacks one is skipped, except in CI, where it fails."""

import importlib.util
import os
import shutil
from pathlib import Path

import pytest


def missing(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def program(name):
    search = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
    return shutil.which(name, path=search) or missing(f"{name} is not installed")


def module(name):
    if importlib.util.find_spec(name) is None:
        missing(f"the Python package {name} is not installed")


def corpora_root():
    return Path(os.environ.get("SORTERD_CORPORA") or missing("SORTERD_CORPORA is not set"))
