"""Tells a file's type from its content and reads it. Parsers are imported as they are needed."""

import re
from pkgutil import resolve_name

from msgspec.structs import replace

from sorterd.documents import Document, Reading, Trouble
from sorterd.extract import mail, plain
from sorterd.extract.context import (
    CannotReadError,
    NeedsHigherTierError,
    ParseContext,
    Tier,
    is_short,
)
from sorterd.extract.settings import MAX_CHARACTERS, PICTURE_KINDS, ReadSettings
from sorterd.extract.versions import VERSION

_MAX_SUBJECT = 1000
_YEAR_2200 = 7_258_118_400
# Web servers leave stray lines before a PDF's header, and viewers accept that.
_PDF = re.compile(rb"\s*%PDF-|.{1,1024}?%PDF-\d\.\d[\r\n].{0,1024}?\d obj", re.DOTALL)
_PDF_PARSER = "sorterd.extract.pdf.document:read_pdf"
_BY_SIGNATURE = {
    b"PK\x03\x04": "sorterd.extract.archives:read_zip",
    b"PK\x05\x06": "sorterd.extract.archives:read_zip",
    b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1": "sorterd.extract.office:read_ole",
    b"{\\rtf": "sorterd.extract.office:read_rtf",
    b"\x78\x9f\x3e\x22": "sorterd.extract.tnef:read_tnef",
}
_EMLX = re.compile(rb"(\d{1,10}) *\n")  # Apple Mail writes the message's length before it.
# Scanning programs write these two, which chardet does not know.
_RARE_PICTURE = re.compile(
    rb"(?P<jp2>\0\0\0\x0cjP  )|(?P<pnm>P[4-6]\s(?:#.*\n)*\d+\s\d+\s(?:\d+\s|[^ -~]))"
)
_KINDS = {"octet-stream": "binary", "portable-executable": "exe", "7z-compressed": "7z"}


def read_in_tier(
    data: bytes, name: str, settings: ReadSettings, tier: Tier, language: str | None = None
) -> Reading | None:
    """Read a file in this process, or return None if it needs a higher tier.

    The name decides only what the content leaves open. Scans are first tried in `language`.
    """
    context = ParseContext(settings, tier, _parse, language)
    try:
        document = _tidy(_parse(data, name, context), context)
        if context.missing_ocr and is_short(document.text):
            raise context.missing_ocr
    except NeedsHigherTierError:
        return None
    except CannotReadError as error:
        return Reading(Document(kind=context.kind), error.trouble, str(error), VERSION)
    if not (document.text or document.subject or context.notes):
        context.note("it has no text")
    return Reading(document, note="; ".join(context.notes), version=VERSION)


def _parse(data: bytes, name: str, context: ParseContext) -> Document:
    try:
        return _dispatch(data, name, context)
    except (CannotReadError, NeedsHigherTierError):
        raise
    except MemoryError:
        cap = context.settings.read_memory_mb
        raise CannotReadError(f"it needs more than {cap} MB of memory (read_memory_mb)") from None
    except ImportError as error:
        cause = f"the Python package {error.name} cannot be loaded: install sorterd again"
        raise CannotReadError(cause, Trouble.INCOMPLETE) from error
    except Exception as error:
        # Parsers raise all sorts on bad input, and their messages can quote the document.
        raise CannotReadError(f"it is damaged ({type(error).__name__})") from error


def _dispatch(data: bytes, name: str, context: ParseContext) -> Document:
    if emlx := _EMLX.match(data):
        message = data[emlx.end() : emlx.end() + int(emlx[1])]
        data = message if mail.is_mail(message, name) else data
    if mail.is_mail(data, name):
        return mail.read_mail(data, context)
    if data.startswith(tuple(_BY_SIGNATURE)) or (b"%PDF-" in data[:1030] and _PDF.match(data)):
        context.require(Tier.WORKER)
        known = (parser for start, parser in _BY_SIGNATURE.items() if data.startswith(start))
        document: Document = resolve_name(next(known, _PDF_PARSER))(data, context)
        return document
    if picture := _RARE_PICTURE.match(data):
        return _read_binary(data, f"image/{picture.lastgroup}", context)
    text, media_type = plain.decode(data)
    if text is None:
        return _read_binary(data, media_type, context)
    if mail.is_mail(text[: mail.HEAD].encode(errors="replace"), name):  # saved by an editor
        return mail.read_mail(text.encode(errors="replace"), context)
    return plain.read_text(text, name, context)


def _read_binary(data: bytes, media_type: str, context: ParseContext) -> Document:
    subtype = re.split(r"[/.]", media_type)[-1].removeprefix("x-")
    kind = context.set_kind(_KINDS.get(subtype, subtype))
    if kind not in PICTURE_KINDS:
        context.note_unknown_type()
        return Document(kind=kind)
    context.require(Tier.WORKER)
    from sorterd.extract.images import read_image

    return read_image(data, kind, context)


def _tidy(document: Document, context: ParseContext) -> Document:
    text = document.text.strip()
    if len(text) > MAX_CHARACTERS:
        context.note(f"only the first {MAX_CHARACTERS:,} characters were read")
    subject = " ".join(document.subject[:_MAX_SUBJECT].split())
    # Beyond these years a date is a mistake, and some are more than the C library can print.
    is_dated = document.date is not None and 0 < document.date < _YEAR_2200
    return replace(
        document,
        text=_storable(text[:MAX_CHARACTERS]),
        subject=_storable(subject),
        date=document.date if is_dated else None,
    )


def _storable(text: str) -> str:
    """Remove NUL and lone surrogates, which SQLite and MessagePack do not take."""
    text = text.replace("\0", "")
    return text if text.isascii() else text.encode(errors="replace").decode()
