"""`sorterd backtest` shows how the newer half of the archive would have been filed."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import click

from sorterd.cli import context
from sorterd.console.terminal import count_of, printable, short_path
from sorterd.errors import SorterdError

_COLUMNS = ("Arrivals", "First choice", "Filed", "Misfiled")


@click.command()
@click.option(
    "--budget",
    "budgets",
    type=click.FloatRange(0, 1),
    multiple=True,
    metavar="RATE",
    help="A misfile budget to show beside yours; may be repeated.  [default: 0.01 0.02 0.05 0.1]",
)
@click.option(
    "--arrivals",
    type=click.IntRange(1),
    default=1000,
    show_default=True,
    metavar="N",
    help="Replay at most this many of the newest documents.",
)
@context.json_option
@context.config_options
def backtest(budgets: Sequence[float], arrivals: int, as_json: bool) -> None:
    """Replay the archive to see what would have been filed and misfiled. Moves nothing."""
    from sorterd.conventions.backtest import replay_names
    from sorterd.journal.copies import MergedDocuments
    from sorterd.model.inspection import backtest as replaying
    from sorterd.sorter.sorter import Sorter

    if not all(0 <= budget <= 1 for budget in budgets):  # click lets NaN through.
        raise click.BadParameter("it must be from 0 to 1.", param_hint="--budget")
    with Sorter(context.profile()) as sorter:
        settings, journal = sorter.settings, sorter.journal
        sorter.locate_all()
        sorter.read_archive()
        documents = MergedDocuments(
            journal, [i for i in journal.items.present() if i.state == "label"]
        )
        if len(documents) < 2:
            raise SorterdError(
                f"archive {short_path(settings.archive)} has too few documents to replay. "
                "File some more first."
            )
        if len(journal.items.labels_by_category()) < 2:
            raise SorterdError(
                f"archive {short_path(settings.archive)} has documents in only one folder, so no "
                "choice could be wrong. File some in a second folder first."
            )
        figures = replaying.backtest(
            settings, settings, documents, budgets or replaying.BUDGETS, arrivals
        )
        renames = settings.rename and not sorter.store.holds_mail
        figures["names"] = replay_names(journal, sorter.conventions)._asdict() if renames else None
    if as_json:
        print(json.dumps(figures))
    else:
        for line in _report(figures):
            context.say(line)


def _report(figures: Mapping[str, Any]) -> list[str]:
    order = "in date order" if figures["order"] == "date" else "shuffled, as the dates tell nothing"
    lines = [
        f"Learned {count_of(figures['archive'], 'document')}, then replayed "
        f"{figures['arrivals']:,} {order}, correcting every mistake.",
        "",
        *_table("Budget", [(_gate(row), row) for row in figures["budgets"]]),
        "",
        *_table("Folder", [(printable(row["category"]), row) for row in figures["folders"]]),
    ]
    if (names := figures["names"]) and (total := sum(names.values())):
        lines += [
            "",
            f"Of {count_of(total, 'name')} that you gave, it would have got {names['right']:,} "
            f"right and {names['wrong']:,} wrong, and left {names['kept']:,} to you.",
        ]
    if figures["confused"]:
        lines += ["", "Most confused:"]
    return lines + [
        f"  {pair['count']:,} of {pair['category']} taken for {pair['taken_for']}, "
        f"{pair['misfiled']:,} misfiled"
        for pair in figures["confused"]
    ]


def _gate(row: Mapping[str, Any]) -> str:
    fixed = row["threshold"]
    name = f"{row['max_misfile_rate'] * 100:g}%" if fixed is None else f"threshold {fixed:g}"
    return f"{name} (yours)" if row["own"] else name


def _table(heading: str, rows: Sequence[tuple[str, Mapping[str, Any]]]) -> list[str]:
    """Return a table's lines. The name comes last, where it cannot upset the columns."""
    cells = [(*_COLUMNS, heading)] + [
        (
            f"{row['arrivals']:,}",
            f"{row['first_choice']:.1%}",
            f"{row['moved']:,} {row['moved_share']:6.1%}",
            f"{row['misfiled']:,} {row['misfile_rate']:6.1%}",
            name,
        )
        for name, row in rows
    ]
    return ["  ".join([*(cell.rjust(13) for cell in figures), name]) for *figures, name in cells]
