"""`sorterd sort` makes one pass."""

import contextlib
from collections import Counter
from typing import TYPE_CHECKING

import click

from sorterd.cli import context
from sorterd.cli.interruption import Interruption
from sorterd.cli.preparation import describe_download, rebuild_model
from sorterd.cli.results import print_results, titles_of_mail
from sorterd.errors import ModelError

if TYPE_CHECKING:
    from sorterd.config.profile import Profile
    from sorterd.sorter.scan.scanner import Scan

_REREADING_SECONDS = 10
"""After an upgrade, each pass spends this long on the files that it can now read better."""


@click.command()
@click.option("--dry-run", is_flag=True, help="Say what would happen, and move nothing.")
@click.option("--backlog", is_flag=True, help="Also file mail that is old, read or flagged.")
@context.json_option
@context.config_options
def sort(dry_run: bool, backlog: bool, as_json: bool) -> None:
    """Learn from your moves, then file what is in the inboxes."""
    from sorterd.reports.refresh import Refresher
    from sorterd.sorter.sorter import Sorter

    def file_all(sorter: Sorter, scan: "Scan", interruption: Interruption) -> Counter[str]:
        titles = titles_of_mail(sorter, sorter.journal.items.in_inboxes)
        with contextlib.nullcontext() if dry_run else interruption.deferred():
            results = sorter.sort(scan, dry_run=dry_run, backlog=backlog)
            return print_results(results, as_json, dry_run, titles)

    def one_pass(profile: "Profile") -> bool:
        interruption = Interruption()
        with Sorter(profile, interruption.check) as sorter:
            scan = sorter.scan(postpone=True)
            for error in scan.unreachable.values():
                context.complain(error)
            sorter.extraction.rereading.run(_REREADING_SECONDS)
            try:
                actions = file_all(sorter, scan, interruption)
            except ModelError as error:  # It comes before the first move.
                sorter.scan()  # A new model learns from the inboxes too, so read all the backlog.
                rebuild_model(sorter, error)
                actions = file_all(sorter, sorter.scan(), interruption)
        Refresher(profile).now()
        if not as_json and (actions or not scan.unreachable):
            verbs = (
                ("labelled", "to label") if profile.settings.label_only else ("moved", "to move")
            )
            names = {"moved": verbs[dry_run]}
            counts = [f"{n:,} {names.get(action, action)}" for action, n in sorted(actions.items())]
            context.say(f"{profile.name}: {', '.join(counts) or 'nothing to sort'}.")
        if scan.not_downloaded and not as_json:
            context.say(describe_download(scan))
        return not actions["failed"] and not scan.unreachable

    context.for_each_profile(one_pass)
