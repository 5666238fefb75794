"""What the parsers share while one file, with all that is inside it, is read."""

import enum
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from sorterd.documents import Document, Trouble
from sorterd.extract.settings import MAX_CHARACTERS, MAX_MIME_DEPTH, MAX_PARTS, ReadSettings


class Effort(enum.IntEnum):
    """How much an attempt may do, which depends on where it runs."""

    SIMPLE = 0
    """Only what is quick and safe in the calling process."""
    COMPLEX = 1
    """Any parser, since a hang or crash is contained."""
    OCR = 2


class MoreEffortError(Exception):
    """The file must be read again, with the next `Effort`."""


class CannotReadError(Exception):
    """The message gives the cause, for the user, and never quotes the document."""

    def __init__(self, cause: str, trouble: Trouble = Trouble.UNREADABLE) -> None:
        super().__init__(cause)
        self.trouble = trouble


@dataclass(slots=True)
class Attempt:
    settings: ReadSettings
    effort: Effort
    parse: "Callable[[bytes, str, Attempt], Document]"
    kind: str = "binary"
    """The type of the outermost file, which is known even when it cannot be read."""
    notes: list[str] = field(default_factory=list)
    depth: int = 0
    parts: int = 0
    scanned_pages: int = 0
    missing_ocr: CannotReadError | None = None
    """Set when an attachment was passed over for want of OCR."""

    def require(self, effort: Effort) -> None:
        if self.effort < effort:
            raise MoreEffortError

    def recognise(self, kind: str) -> str:
        if not self.depth:
            self.kind = kind
        return kind

    def note(self, unread: str) -> None:
        if unread not in self.notes:
            self.notes.append(unread)

    def descend(self) -> None:
        """Enter a part of a message; the caller lowers `depth` on leaving it."""
        if self.depth >= MAX_MIME_DEPTH:
            raise CannotReadError(f"its parts are nested more than {MAX_MIME_DEPTH} deep")
        self.depth += 1

    def admits_part(self) -> bool:
        self.parts += 1
        if self.parts > MAX_PARTS:
            self.note(f"only the first {MAX_PARTS:,} parts were read")
        return self.parts <= MAX_PARTS

    def attachment(self, data: bytes, name: str) -> str:
        """An attached file's text. One that cannot be read leaves a note, not a failure."""
        self.descend()
        try:
            return quoted(self.parse(data, name, self))
        except CannotReadError as error:
            self.note(f"an attachment was not read: {error}")
            if error.trouble is Trouble.NEEDS_OCR:
                self.missing_ocr = error
            return ""
        finally:
            self.depth -= 1


def quoted(document: Document) -> str:
    """A document that lies inside another, as text."""
    return first_part([document.subject, document.sender, document.text])


def first_part(pieces: Iterable[str]) -> str:
    """Join pieces as lines, asking for no more once the text is longer than will be used."""
    taken, length = [], 0
    for piece in pieces:
        if piece := piece.strip():
            taken.append(piece)
            length += len(piece)
            if length > MAX_CHARACTERS:
                break
    return "\n".join(taken)
