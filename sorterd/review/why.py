"""Explains why one item is where it is, for `sorterd why` and for the page."""

import time
from typing import Any

from msgspec.structs import replace

from sorterd.console.terminal import clock_time
from sorterd.documents import Document
from sorterd.journal.pause import paused_since
from sorterd.journal.tables.decisions import Decision
from sorterd.journal.tables.items import Item
from sorterd.model.inspection.explain import Clue, Neighbour, explain
from sorterd.reports.naming import title_of
from sorterd.sorter.plan.planner import Step
from sorterd.sorter.sorter import Sorter
from sorterd.sorter.waits import Waits

_CLUES = {
    "word": "{}",
    "sender": "sent by {}",
    "domain": "an address at {}",
    "recipient": "sent to {}",
    "list": "the list {}",
    "thread": "the thread “{}”",
    "kind": "being a {} file",
    "meaning": "its meaning as a whole",
}


def account_of(sorter: Sorter, item: Item) -> dict[str, Any]:
    """Return the explanation of an item, with the fields that `sorterd why --json` prints.

    A filed item has the ranking that it was filed by, and a held item has today's.
    The clues and the neighbours always come from today's model, as no older one is kept.
    """
    planner = sorter.planner()
    decision = sorter.journal.decisions.get([item.id]).get(item.id)
    reason = decision.reason if decision else ""
    step = None
    if item.category is None:
        (step,) = planner.plan([item]).steps
        decision, reason = step.decision or decision, step.result.reason
        outcome = {"moved": "due", "waiting": "waiting"}.get(step.result.action, "held")
        if outcome == "due" and (delay := delay_of(sorter, item)):
            outcome = "waiting"
            reason = f"{delay}, and then goes to {step.result.category}: {reason}"
    else:
        outcome = outcome_of(item, decision)
    model, document = sorter.learner.model, sorter.journal.documents([item]).get(item.id)
    category = decision.category if decision else item.category
    ranking = decision.ranking if decision else ()
    # A pass does not rank an item that the user put back, so its stored ranking is out of date.
    if decision is None or (step and step.decision is None):
        ranking = model.rank([document or Document()])[0].scores
    found = explain(model, document or Document(), category, item.id)
    # A rule or a twin decides whatever the words say.
    by_model = decision is None or decision.basis in ("model", "slip")
    return {
        "path": sorter.location_of(item),
        "title": title_of(item, document),
        "outcome": outcome,
        "folder": item.category,
        "category": category,
        "basis": decision and decision.basis,
        "reason": reason,
        "decided_at": decision and decision.decided_at,
        "confidence": decision and decision.confidence,
        "threshold": decision and decision.threshold,
        "ranking": [{"category": name, "score": score} for name, score in ranking],
        "clues_for": found.category if by_model else None,
        "clues_against": found.rival if by_model else None,
        "clues": [_clue(clue) for clue in found.clues if by_model],
        "nearest": _nearest(sorter, found.neighbours),
        "periods": list(step.result.periods) if step else [],
        **_date_and_name(sorter, item, document or Document(), item.category or category, step),
    }


def delay_of(sorter: Sorter, item: Item) -> str:
    """Return why the daemon would not yet file an item that it is sure of, or nothing."""
    if paused_since(sorter.profile.state):
        return "it stays until `sorterd resume`"
    now = time.time()
    end, reason = Waits(sorter).end_for(item, now)
    return f"{reason} until {clock_time(end)}" if end > now else ""


def outcome_of(item: Item, decision: Decision | None) -> str:
    """Return what the user has made of an item that was moved."""
    if item.category is None:
        return "undone"
    if item.state == "guess":
        return "filed"
    if decision and decision.moved:
        return "confirmed" if decision.right else "corrected"
    return "filed_by_you"


def _date_and_name(
    sorter: Sorter, item: Item, document: Document, category: str | None, step: Step | None
) -> dict[str, str | None]:
    """Return the document's own date, and the name that sorterd gave it or is about to give it."""
    former = new = reason = None
    if move := sorter.journal.moves.naming_of(item.id, item.key):
        former, new, reason = move.source.key, move.target.key, move.naming
        # The date in sorterd's own name came from the page, and is no evidence for itself.
        document = replace(document, name=former)
    elif step and step.relocation and step.relocation.naming:
        former, new, reason = item.key, step.relocation.target.key, step.relocation.naming
    date = sorter.conventions.date_of(document, category)
    return {
        "date": date.day.isoformat() if date.day else None,
        "date_reason": date.reason,
        "former_name": former,
        "new_name": new,
        "name_reason": reason,
    }


def _clue(clue: Clue) -> dict[str, Any]:
    described = _CLUES[clue.source].format(clue.text)
    return clue._asdict() | {"share": round(clue.share, 4), "described": described}


def _nearest(sorter: Sorter, neighbours: list[Neighbour]) -> list[dict[str, Any]]:
    items = sorter.journal.items.get(each.item for each in neighbours)
    documents = sorter.journal.documents(items.values())
    return [
        {
            "path": sorter.location_of(item),
            "title": title_of(item, documents.get(item.id)),
            "category": item.category,
            "similarity": round(each.similarity, 4),
        }
        for each in neighbours
        if (item := items.get(each.item)) and item.category and not item.gone_at
    ]
