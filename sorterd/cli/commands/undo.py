"""`sorterd undo` puts what was filed back in its inbox."""

import math
import time
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

import click

from sorterd.cli import context
from sorterd.cli.results import print_results, titles_of_mail
from sorterd.errors import UsageError

if TYPE_CHECKING:
    from sorterd.journal.tables.items import Item
    from sorterd.journal.tables.moves import Intent
    from sorterd.sorter.sorter import Sorter


@click.command()
@click.argument("paths", metavar="[PATH]...", type=context.PATH, nargs=-1)
@click.option("--last", type=click.IntRange(1, 10**9), metavar="N", help="The last N moves.")
@click.option("--since", metavar="T", help="All since `2h`, `today`, `2026-03-01 14:00`...")
@context.json_option
@context.config_options
def undo(paths: Sequence[str], last: int | None, since: str | None, as_json: bool) -> None:
    """Put files back in the inbox, where they then stay.

    PATH is where the file is now, or a Message-ID. With no argument, undo the last move, whether
    sorterd made it or you did on the review page.
    """
    from sorterd.sorter import requests
    from sorterd.sorter.sorter import Sorter

    if bool(paths) + (last is not None) + (since is not None) > 1:
        raise UsageError("give paths, --last or --since, but only one of them.")
    start = 0 if since is None else parse_moment(since)
    limit = -1 if since else last or 1
    unfound, failed = dict.fromkeys(paths), 0
    for profile in context.profiles() if paths else [context.profile()]:
        with Sorter(profile) as sorter:
            if paths:
                found = _at_paths(sorter, list(unfound))
                unfound = {path: None for path in unfound if path not in found}
                items = list(dict.fromkeys(found.values()))
            else:
                items = _latest(sorter, limit, start)
                if not items and not as_json:
                    context.say("There is nothing to undo.")
            titles = titles_of_mail(sorter, items.copy)
            actions = print_results([requests.undo(sorter, items)], as_json, False, titles)
            failed += actions.total() - actions["moved"]
        if paths and not unfound:
            break
    for path in unfound:
        context.complain(
            f"no message in an inbox or a topic has the Message-ID {path}."
            if path.startswith("<")
            else f"{path} is not in an archive. Give the path where the file is now."
        )
    context.finish(int(bool(failed or unfound)))


def parse_moment(text: str) -> float:
    """Parse a time ago, a day, or an ISO date and time, which is local unless it names a zone."""
    from sorterd.config.schedule import parse_duration

    words = text.strip().lower()
    if (seconds := parse_duration(words.removesuffix("ago"))) is not None:
        return time.time() - seconds
    midnight = datetime.now().replace(hour=0, minute=0, second=0, microsecond=0)
    if words in ("today", "yesterday"):
        return (midnight - timedelta(days=words == "yesterday")).timestamp()
    try:
        dated = words if "-" in words[:5] else f"{midnight.date()} {words.zfill(5)}"
        if dated == words or ":" in words:
            return datetime.fromisoformat(dated.upper()).timestamp()
    except (ValueError, OverflowError):
        pass
    raise UsageError(
        f"--since {text} is not a time. Write 30m, 2h, 3d, today, yesterday, 14:00, 2026-03-01 "
        "or '2026-03-01 14:00'."
    )


def _at_paths(sorter: "Sorter", paths: Sequence[str]) -> dict[str, "Item"]:
    """Bring the journal up to date, and return the item at each path that has one."""
    meant = [*map(sorter.item_at, paths)]
    sorter.locate_all({item.folder for item in meant if item}, narrowly=all(meant))
    return {path: item for path in paths if (item := sorter.item_at(path))}


def _latest(sorter: "Sorter", limit: int, since: float) -> list["Item"]:
    """Bring the journal up to date, and return the items of the latest moves, newest first."""
    journal = sorter.journal
    moves = journal.moves.to_undo(limit, since)
    # A later move counts again if its item has come back from the trash.
    earliest = moves[-1].at if len(moves) == limit else since
    meant = [*_items_of(sorter, moves), *journal.items.gone_between(earliest, math.inf)]
    listed = {item.folder for item in meant}
    while True:
        sorter.locate_all(listed, narrowly=bool(listed))
        items = _items_of(sorter, journal.moves.to_undo(limit, since))
        # An earlier move may now be meant, and an edit in place shows only in a listed folder.
        if not (others := {item.folder for item in items} - listed):
            return items
        listed |= others


def _items_of(sorter: "Sorter", moves: Sequence["Intent"]) -> list["Item"]:
    items = sorter.journal.items.get(move.item for move in moves)
    return [items[key] for key in dict.fromkeys(move.item for move in moves)]
