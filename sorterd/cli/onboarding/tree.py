"""Shows the archive's tree as sorterd understands it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from sorterd.console.terminal import count_of
from sorterd.dates.layouts import Layout, read_layouts
from sorterd.journal import Journal
from sorterd.journal.records.tree import TreeRecord
from sorterd.journal.records.year_runs import load_findings

_MOST_CATEGORIES_SHOWN = 60
_MOST_SHOWN_OF_A_KIND = 8
_WIDEST_COLUMN = 50


def describe_tree(journal: Journal, excluded: Sequence[str]) -> Iterator[str]:
    """Yield lines for the categories with their periods, and for what is left out and why."""
    left_out = TreeRecord.load(journal.facts).left_out()
    yield from _categories(journal, left_out)
    by_reason = defaultdict(list)
    for path, reason in left_out.items():
        by_reason[reason].append(path)
    if by_reason:
        yield "Left out (name a folder in `include` to make it a category):"
    for reason, paths in by_reason.items():
        yield from (f"  {path}: {reason}" for path in paths[:_MOST_SHOWN_OF_A_KIND])
        if more := paths[_MOST_SHOWN_OF_A_KIND:]:
            yield f"  and {len(more):,} more of that kind, which `sorterd doctor` lists"
    if excluded:
        yield f"Excluded by the config: {', '.join(excluded)}"


def _categories(journal: Journal, left_out: Iterable[str]) -> Iterator[str]:
    in_folder = journal.items.count_by_folder()
    sizes: Counter[str] = Counter()
    paths = defaultdict(list)
    for folder in journal.folders.all().values():
        if folder.path and folder.category:
            sizes[folder.category] += in_folder.get(folder.name, 0)
            paths[folder.category].append(folder.path)
    # A folder that holds nothing but other folders is only a heading.
    headings = {path.rpartition("/")[0] for each in (*paths.values(), left_out) for path in each}
    for heading in [c for c in sizes if not sizes[c] and headings.issuperset(paths[c])]:
        del sizes[heading]
    findings = load_findings(journal.facts)
    layouts = read_layouts((path for each in paths.values() for path in each), findings)
    shown = sorted(category for category, _ in sizes.most_common(_MOST_CATEGORIES_SHOWN))
    width = min(max(map(len, shown), default=0), _WIDEST_COLUMN)
    if shown:
        yield "Categories:"
    for category in shown:
        size = f"{sizes[category]:,}" if sizes[category] else "empty"
        periods = _periods(category, (layouts[p] for p in paths[category] if p != category))
        yield f"  {category:<{width}} {size:>6}{periods}"
    if len(sizes) > len(shown):
        yield f"  and {count_of(len(sizes) - len(shown), 'smaller folder')}"


def _periods(category: str, layouts: Iterable[Layout]) -> str:
    """Describe a category's periods by the folders of the first and the last."""
    dated = sorted((layout.period, layout.path) for layout in layouts if layout.period)
    paths = [path.removeprefix(f"{category}/") for _, path in dated]
    return f"  by period: {' to '.join(dict.fromkeys([paths[0], paths[-1]]))}" if paths else ""
