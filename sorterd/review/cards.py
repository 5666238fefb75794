"""Lists held items, recent moves and the results of a search, a page at a time."""

import datetime
from collections.abc import Sequence
from os.path import splitext
from typing import NamedTuple

from sorterd.documents import Document
from sorterd.journal.tables.decisions import Decision
from sorterd.journal.tables.items import Item
from sorterd.review.access import LARGEST_ID
from sorterd.review.placement import Offer, categories_of, offers
from sorterd.review.previews import Preview, preview_of
from sorterd.review.why import delay_of, outcome_of
from sorterd.search.finding import find
from sorterd.search.query import Query
from sorterd.search.snippets import Piece
from sorterd.sorter.plan import leaving
from sorterd.sorter.results import Result
from sorterd.sorter.sorter import Sorter

PAGE = 50
_SUGGESTIONS = 3
_PAPERS = {".pdf", ".txt", ".md", ".doc", ".docx", ".odt", ".rtf"}


class Card(NamedTuple):
    """A card is one item in a list, with what the user can do about it."""

    preview: Preview
    reason: str
    offers: list[Offer]
    """Where each of the number keys would file it."""
    date: datetime.date | None
    """The document's own date, if it states one."""
    path: str | None = None
    """Its folder below the archive, or None in an inbox."""
    alike: str = ""
    """What "leave all like it" would leave, if that is offered."""
    can_undo: bool = False
    tag: str = ""
    moved_at: float | None = None
    snippet: Sequence[Piece] = ()


class Page(NamedTuple):
    """A page is as many cards as are sent at once."""

    cards: list[Card]
    next: int | None
    """The cursor of the next page. In a list, an offset would shift as the user files from it."""


def held(sorter: Sorter, items: Sequence[Item], after: int | None) -> Page:
    """Return a page of these items from the inboxes, newest first."""
    items = sorted(items, key=_age, reverse=True)
    for last in sorter.journal.items.get([after] if after else []).values():
        items = [item for item in items if _age(item) < _age(last)]
    return Page(cards_for(sorter, items[:PAGE]), items[PAGE - 1].id if items[PAGE:] else None)


def moves(sorter: Sorter, after: int | None, only_guesses: bool) -> Page:
    """Return a page of the items that were moved, latest move first."""
    latest = sorter.journal.moves.latest(after or LARGEST_ID, PAGE + 1, only_guesses)
    times = {move.item: move.at for move in latest[:PAGE]}
    items, decisions = sorter.journal.items.get(times), sorter.journal.decisions.get(times)
    cards = []
    for card in cards_for(sorter, [items[key] for key in times]):
        item = card.preview.item
        outcome = outcome_of(item, decisions.get(item.id))
        tag = "not checked" if outcome == "filed" else outcome.replace("_", " ")
        cards.append(card._replace(moved_at=times[item.id], tag="" if only_guesses else tag))
    return Page(cards, latest[PAGE - 1].id if len(latest) > PAGE else None)


def found(sorter: Sorter, search: str, after: int | None) -> Page:
    """Return a page of what `sorterd find` gives, whether it is filed or held."""
    offset = min(after or 0, 10**9)
    hits = find(sorter.journal, Query.parse(search), limit=PAGE + 1, offset=offset)
    cards = [
        card._replace(snippet=hit.snippet, tag="" if hit.is_exact else "near in meaning")
        for hit, card in zip(hits, cards_for(sorter, [h.item for h in hits[:PAGE]]), strict=False)
    ]
    return Page(cards, offset + PAGE if hits[PAGE:] else None)


def cards_for(sorter: Sorter, items: Sequence[Item]) -> list[Card]:
    """Return a card for each item. Those in an inbox are ranked by all that is known by now."""
    journal, planner = sorter.journal, sorter.planner()
    documents = dict(journal.documents(items))
    decisions = journal.decisions.get(item.id for item in items)
    unfiled = [item for item in items if item.category is None]
    results = {step.item.id: step.result for step in planner.plan(unfiled).steps}
    # A pass does not rank an item that the user put back, so its stored ranking is out of date.
    ranked = sorter.learner.model.rank([documents.get(item.id, Document()) for item in unfiled])
    rankings = {key: decision.ranking for key, decision in decisions.items()}
    rankings |= {item.id: ranking.scores for item, ranking in zip(unfiled, ranked, strict=True)}
    known = set(categories_of(sorter))
    wishes = [
        (item, category)
        for item in items
        for category in _suggestions(item, rankings.get(item.id, ()), results.get(item.id), known)
    ]
    offered, cards = offers(sorter, wishes), []
    for item in items:
        document, path = documents.get(item.id), planner.addresses.path_of(item.folder)
        own = offered.get(item.id, [])[:_SUGGESTIONS]
        category = item.category or next((offer.category for offer in own), None)
        dated = planner.addresses.destinations.date_of(document, category) if document else None
        cards.append(
            Card(
                preview=preview_of(item, document),
                reason=_reason(sorter, item, results.get(item.id), decisions.get(item.id)),
                offers=own,
                date=dated.day if dated else None,
                path=path,
                alike=all_like([document]) if document and not path else "",
                can_undo=bool(path and (item.state == "guess" or journal.moves.filing_of(item.id))),
            )
        )
    return cards


def _suggestions(
    item: Item, ranking: Sequence[tuple[str, float]], result: Result | None, known: set[str]
) -> list[str]:
    """Return the likeliest other categories. One that a rule has chosen comes first."""
    chosen = [result.category] if result and result.action == "moved" else []
    ranked = [name for name, score in ranking[:_SUGGESTIONS] if score > 0 and name in known]
    return [name for name in dict.fromkeys([*chosen, *ranked]) if name and name != item.category]


def _age(item: Item) -> tuple[float, int]:
    return item.date, item.id


def _reason(sorter: Sorter, item: Item, result: Result | None, decision: Decision | None) -> str:
    if result and result.action == "moved":
        if delay := delay_of(sorter, item):
            return f"{delay}, and then goes to {result.category}: {result.reason}"
        return f"the next pass files it in {result.category}: {result.reason}"
    if result:
        return result.reason
    if decision is None or not decision.moved:
        return ""
    if decision.category == item.category:
        return decision.reason
    return f"it was first filed in {decision.category}: {decision.reason}"


def all_like(documents: Sequence[Document]) -> str:
    """Describe the one rule that would leave all of these documents, if it is to be offered.

    None is offered for the formats that papers come in, as it would stop all their filing.
    """
    rule, *others = set(map(leaving.rule_for_all_like, documents))
    is_paper = splitext(documents[0].name)[1].lower() in _PAPERS
    return leaving.describe(rule) if rule and not others and not is_paper else ""
