"""Printing what became of each item, for a person or as JSON lines."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

from sorterd.cli.context import say

if TYPE_CHECKING:
    from sorterd.sorter.results import Result


def print_results(results: Iterable["Result"], as_json: bool, dry_run: bool) -> Counter[str]:
    """Returns how many had each action."""
    actions: Counter[str] = Counter()
    extra = {"dry_run": True} if dry_run else {}
    for result in results:
        actions[result.action] += 1
        if as_json:
            print(json.dumps(result.as_json() | extra))
        else:
            say(result.describe(dry_run))
    return actions
