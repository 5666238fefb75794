"""Defines the parts of a document that are weighed separately, and the terms of each."""

from enum import IntEnum
from os.path import splitext

from sorterd.documents import Document
from sorterd.model.text.words import is_serial, spaced_words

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
    """A field is one part of a document. The first three hold its words."""

    NAME = 0
    SUBJECT = 1
    BODY = 2
    KIND = 3
    SENDER = 4
    DOMAIN = 5
    PEOPLE = 6
    LIST = 7
    THREAD = 8
    OPENING = 9
    CLOSING = 10
    EMBEDDING = 11


def runs_by_field(document: Document) -> list[str]:
    """Give the spaced words of each `Field` up to THREAD. The last two are cut from the text."""
    subject, sender = spaced_words(document.subject), document.sender
    is_mail = document.kind == "mail"
    name = "" if is_mail and is_serial(document.name) else document.name
    people = sender, *document.recipients[:_MOST_RECIPIENTS]
    # A file's title makes no thread: a scanner or a library gives the same one to all it writes.
    topic = _topic(subject) if is_mail or not name else ""
    return [
        name and spaced_words(splitext(name)[0]),
        subject,
        spaced_words(document.text),
        _marked(KIND_PREFIX, document.kind) if name or is_mail else "",
        _marked(ADDRESS_PREFIX, sender),
        _marked(DOMAIN_PREFIX, sender.rpartition("@")[2]),
        " ".join([_marked(ADDRESS_PREFIX, address) for address in people]),
        _marked(LIST_PREFIX, document.mailing_list),
        f"{_marked(TOPIC_PREFIX, topic)} {_marked(THREAD_PREFIX, document.thread)}",
    ]


def _topic(subject: str) -> str:
    """Return the subject that a message shares with its replies, which may lack references."""
    return " ".join([word for word in subject.split() if word not in _REPLY_MARKS])


def _marked(prefix: str, value: str) -> str:
    """Return the value as one marked word, or nothing if it is empty."""
    return value and prefix + value.replace(" ", "\N{NO-BREAK SPACE}")
