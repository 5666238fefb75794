"""The record of retrains, as JSON Lines for people and their scripts to read."""

import contextlib
import json
import os
from pathlib import Path
from typing import Any

MOST_RUNS = 1000


def read_history(path: Path) -> list[dict[str, Any]]:
    """Oldest first. A line that is not a run is passed over."""
    runs = []
    for line in _lines(path):
        with contextlib.suppress(ValueError):
            runs.append(json.loads(line))
    return [run for run in runs if isinstance(run, dict) and "at" in run]


def add_to_history(path: Path, run: dict[str, Any]) -> None:
    """Call it under the model lock."""
    lines = [*_lines(path), json.dumps(run).encode()][-MOST_RUNS:]
    draft = path.with_suffix(".draft")
    with open(os.open(draft, os.O_CREAT | os.O_TRUNC | os.O_WRONLY, 0o600), "wb") as file:
        file.writelines(line + b"\n" for line in lines)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def _lines(path: Path) -> list[bytes]:
    return path.read_bytes().splitlines() if path.exists() else []
