"""Keeps what `also_file` has added for each item, so that just that is taken back."""

from collections.abc import Iterable, Sequence

from sorterd.journal.tables.facts import Facts

_PREFIX = "also_filed:"


class FurtherFilings:
    """For a file these are the folders that got a link, and for a message its new keywords."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts

    def get(self, items: Iterable[int]) -> dict[int, list[str]]:
        found = self._facts.among(f"{_PREFIX}{item}" for item in items)
        return {int(key.removeprefix(_PREFIX)): names for key, names in found.items()}

    def add(self, item: int, names: Sequence[str]) -> None:
        self._facts.set(f"{_PREFIX}{item}", [*self.get([item]).get(item, ()), *names])

    def remove(self, item: int) -> None:
        self._facts.set(f"{_PREFIX}{item}", None)
