"""Prints what became of each item, for a person or as JSON lines."""

import json
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING
from urllib.parse import unquote

from msgspec.structs import replace

from sorterd.console.terminal import printable

if TYPE_CHECKING:
    from sorterd.journal.tables.items import Item
    from sorterd.sorter.results import Result
    from sorterd.sorter.sorter import Sorter

_SUBJECT_WIDTH = 72
_MESSAGE_URL = re.compile(r"imaps?://[^/]+/(\S+);UIDVALIDITY=\d+/;UID=\d+")


def print_results(
    batches: Iterable[Sequence["Result"]],
    as_json: bool,
    dry_run: bool,
    titles: "MailTitles | None" = None,
) -> Counter[str]:
    """Print each batch in one write, and return how many results had each action."""
    actions: Counter[str] = Counter()
    extra = {"dry_run": True} if dry_run else {}
    for results in filter(None, batches):
        actions.update(result.action for result in results)
        lines = (
            json.dumps(result.as_json() | extra)
            if as_json
            else printable(titles.describe(result, dry_run) if titles else result.describe(dry_run))
            for result in results
        )
        print("\n".join(lines))
    return actions


class MailTitles:
    """Describes results with a message's sender and subject in place of its location."""

    def __init__(self, sorter: "Sorter", items: Iterable["Item"]) -> None:
        self._readings = sorter.journal.readings
        self._label_only = sorter.settings.label_only
        # Locations are noted before anything moves, but a slow message is read only later.
        self._digests = {sorter.location_of(item): item.digest for item in items}

    def describe(self, result: "Result", dry_run: bool) -> str:
        digest = self._digests.get(result.path, b"")
        reading = self._readings.get([digest]).get(digest)
        if reading is None:
            return result.describe(dry_run, self._label_only)
        subject = " ".join(reading.document.subject.split())
        subject = subject if len(subject) <= _SUBJECT_WIDTH else f"{subject[:_SUBJECT_WIDTH]}..."
        what = f'"{subject}"' if subject else "a message with no subject"
        title = f"{what} from {reading.document.sender or 'an unnamed sender'}"
        place = result.category or "the inbox"
        reason = _MESSAGE_URL.sub(lambda url: f"a message in {unquote(url[1])}", result.reason)
        result = replace(result, path=title, destination=place, reason=reason)
        return result.describe(dry_run, self._label_only)


def titles_of_mail(sorter: "Sorter", items: Callable[[], Iterable["Item"]]) -> MailTitles | None:
    """Return what describes a mailbox's results. It knows titles only if the output is a terminal.

    Anything else may be a log, which must hold no text.
    """
    if not sorter.store.holds_mail:
        return None
    return MailTitles(sorter, items() if sys.stdout.isatty() else ())
