"""The parts of a document that are weighed separately, and the terms that each one holds."""

from enum import IntEnum
from os.path import splitext

from sorterd.documents import Document
from sorterd.model.words import is_serial, words

# No word has a colon in it, so none of these is ever taken for one.
KIND_PREFIX = "kind:"
ADDRESS_PREFIX = "address:"
DOMAIN_PREFIX = "domain:"
LIST_PREFIX = "list:"
TOPIC_PREFIX = "topic:"
THREAD_PREFIX = "thread:"

EDGE_WORDS = 20
"""How many words make the opening, where titles and letterheads are, and the closing."""

_MOST_RECIPIENTS = 100
_REPLY_MARKS = frozenset({"re", "fw", "fwd", "aw", "wg", "sv", "vs", "tr", "rv", "antw", "odp"})


class Field(IntEnum):
    """The first three hold words, which between them make the body."""

    SUBJECT = 0
    NAME = 1
    BODY = 2
    KIND = 3
    SENDER = 4
    DOMAIN = 5
    PEOPLE = 6
    LIST = 7
    THREAD = 8
    OPENING = 9
    CLOSING = 10
    MEANING = 11


def kind_term(document: Document) -> str:
    return KIND_PREFIX + document.kind


def terms_by_field(document: Document) -> list[list[str]]:
    """For each `Field` up to THREAD, in order. The opening and closing are cut from the text."""
    subject = words(document.subject)
    name = "" if document.kind == "mail" and is_serial(document.name) else document.name
    sender = [document.sender] if document.sender else []
    return [
        subject,
        words(splitext(name)[0]),
        words(document.text),
        [kind_term(document)] if name or document.kind == "mail" else [],
        _marked(ADDRESS_PREFIX, sender),
        _marked(DOMAIN_PREFIX, [address.rpartition("@")[2] for address in sender]),
        _marked(ADDRESS_PREFIX, [*sender, *document.recipients[:_MOST_RECIPIENTS]]),
        _marked(LIST_PREFIX, [document.mailing_list]),
        _marked(TOPIC_PREFIX, [_topic(subject)]) + _marked(THREAD_PREFIX, [document.thread]),
    ]


def _topic(subject: list[str]) -> str:
    """The subject that a message shares with its replies, which often lose their references."""
    return " ".join([word for word in subject if word not in _REPLY_MARKS])


def _marked(prefix: str, values: list[str]) -> list[str]:
    return [prefix + value.replace("\0", "") for value in values if value]
