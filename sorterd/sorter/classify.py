"""Judges files that are not in an inbox as if they were. Nothing is moved or recorded."""

import os
from collections.abc import Sequence

from sorterd.documents import Reading
from sorterd.errors import UsageError
from sorterd.journal.tables.items import Item
from sorterd.journal.tables.readings import placed
from sorterd.sorter.plan.decider import Case, Choice
from sorterd.sorter.plan.planner import Planner
from sorterd.sorter.results import Result
from sorterd.sorter.sorter import Sorter
from sorterd.stores.base import Content


def classify_files(
    sorter: Sorter, planner: Planner, files: Sequence[tuple[str, Content]]
) -> list[Result]:
    """Return what would become of each file, given with its path, if it arrived now."""
    digests = {content.digest for _, content in files}
    known, twins = sorter.journal.readings.get(digests), planner.twins.archived(digests)
    submit = sorter.extraction.reader.submit
    started = [known.get(c.digest) or submit(c.data, os.path.basename(p)) for p, c in files]
    cases = []
    for (path, content), job in zip(files, started, strict=True):
        reading = job if isinstance(job, Reading) else job.result()
        name = sorter.store.file_name(os.path.basename(path))
        twin = twins.get(content.digest)
        other = twin if twin and twin.location != path else None
        cases.append(Case(0, reading, placed(reading.document, name, content.date), other))
    choices = planner.decider.decide(cases)
    return [
        _result(sorter, planner, path, content, choice)
        for (path, content), choice in zip(files, choices, strict=True)
    ]


def _result(
    sorter: Sorter, planner: Planner, path: str, content: Content, choice: Choice
) -> Result:
    if choice.path is None or sorter.store.holds_mail:
        return choice.result(path)
    item = Item(folder="", key=os.path.basename(path), digest=content.digest, date=content.date)
    try:
        target = planner.addresses.to_path(item, choice.path, choice.name).target
    except UsageError as error:
        return choice.held(f"{choice.decision.reason}, but {error}").result(path)
    return choice.result(path, sorter.store.locate(target))
