"""Maps folders to categories. Several folders can be one category."""

from collections.abc import Collection, Iterable

from sorterd.dates.layouts import Findings, read_layouts
from sorterd.stores.patterns import caseless


def categorise(
    paths: Iterable[str], established: Collection[str], dated: bool, findings: Findings
) -> dict[str, str]:
    """Return the category of each path.

    Spellings that differ only by letter case or Unicode form are one category, which keeps its
    spelling in `established` if it has one there. With `dated`, periods are left out of it.
    """
    if dated:
        spelt = {path: each.category for path, each in read_layouts(paths, findings).items()}
    else:
        spelt = {path: path for path in paths}
    chosen: dict[str, str] = {}
    for spelling in sorted(set(spelt.values()), key=lambda s: (s not in established, s)):
        chosen.setdefault(caseless(spelling), spelling)
    return {path: chosen[caseless(spelling)] for path, spelling in spelt.items()}
