"""Loads the documents that conventions are learned from."""

from collections.abc import Sequence

from sorterd.dates.habits import DatedExample
from sorterd.dates.layouts import Layout
from sorterd.dates.mentions import find_mentions, searched_part
from sorterd.documents import Document
from sorterd.journal import Journal
from sorterd.journal.queries.examples import Example
from sorterd.journal.tables.readings import placed


def documents_of(journal: Journal, examples: Sequence[Example]) -> dict[Example, Document]:
    """Return the examples' documents, each with its name only if the owner may have chosen it."""
    readings = journal.readings.get({example.digest for example in examples})
    named = not journal.holds_mail
    return {
        each: placed(reading.document, each.key * (named and not each.has_learned_name), each.date)
        for each in examples
        if (reading := readings.get(each.digest))
    }


def dated_example(document: Document, layout: Layout | None) -> DatedExample:
    """Return what a filed document can teach about dates."""
    mentions = find_mentions(searched_part(document.text)) if document.kind != "mail" else []
    period = layout.period if layout and not layout.fiscal else None
    return DatedExample(mentions, document.name, period)
