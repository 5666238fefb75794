"""Reads text, Markdown, CSV, JSON, XML and HTML."""

import binascii
import html
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate, chain
from typing import NamedTuple

import chardet

from sorterd.documents import Document
from sorterd.extract.context import CannotReadError, ParseContext, Tier, join_lines
from sorterd.extract.pasted import read_pasted
from sorterd.extract.settings import MAX_CHARACTERS, MAX_MARKUP_BYTES, MAX_MARKUP_DEPTH

# Building an HTML tree can take time and memory quadratic in its tags and attributes.
_SAFE_TAGS = 2000
_SAFE_CHARACTERS = 100_000
_MOST_ATTRIBUTES = 5000
_BLOCKS = (
    "address|article|aside|blockquote|br|button|caption|center|dd|details|div|dl|dt|figcaption"
    "|footer|form|h[1-6]|header|hr|label|li|main|nav|ol|option|p|pre|section|summary|table"
    "|tbody|td|th|thead|tr|ul"
)
_INLINE = "a|b|code|em|font|i|img|kbd|small|span|strong|sub|sup|u"
_ELEMENTS = f"html|head|body|meta|link|title|style|script|{_BLOCKS}|{_INLINE}"
_BLOCK_TAG = re.compile(rf"<(?=/?(?:{_BLOCKS})[\s/>])", re.IGNORECASE)
_UNSEEN = ["script", "style", "iframe", "noembed", "noframes"]
# A long page is parsed a stretch at a time, so that no nesting can make the time quadratic.
_STRETCH = re.compile(
    rf"(?:(?:<!--.*?(?:-->|\Z)|<({'|'.join(_UNSEEN)}|title)[\s>].*?(?:</\1|\Z)|.)[^<]*+){{1,1000}}",
    re.IGNORECASE | re.DOTALL,
)
_START_TAG = re.compile(r"<[a-zA-Z][^<>]*+")
_INLINED_PICTURE = re.compile(r"""src=["']?data:image/\w+;base64,([A-Za-z0-9+/=\s]++)""")
_STRAY_TAG = re.compile(rf"</?(?:({_BLOCKS})|{_INLINE})(?:\s[^<>=]*=[^<>]*|\s?/)?>", re.IGNORECASE)
_HTML = re.compile(
    rf"(?:\s|<\?xml[^>]*>|<!--.*?-->)*+<(?:!doctype\s+html|(?:{_ELEMENTS})[\s/>])",
    re.IGNORECASE | re.DOTALL,
)
_XML = re.compile(r"\s*<(?:\?xml|!--|!DOCTYPE|[\w:.-]+(?:\s+[\w:.-]+=[^<>]*)?>\s*<)")
_XML_MARKUP = re.compile(r"<!--.*?(?:-->|\Z)|<!\[CDATA\[(.*?)(?:]]>|\Z)|<[^<>]*>", re.DOTALL)
# In base64, a PDF, a zip, a JPEG and a PNG begin like this.
_FILE_IN_XML = re.compile(r"(?<=>)\s*+(?:JVBERi0|UEsDB|/9j/|iVBORw0K)[A-Za-z0-9+/=\s]{100,}+(?=<)")
_XML_ATTRIBUTE = re.compile(r"""\s(?!xmlns|xsi:)[\w:.-]++\s*+=\s*+(?:"([^"]*)"|'([^']*)')""")
# These elements need no end tag, so they do not pile up.
_NESTING_TAG = re.compile(
    r"<(/?)(?!(?:a|area|base|br|col|dd|dt|embed|hr|img|input|li|link|meta|option|p|param|source"
    r"|tbody|td|th|tr|wbr)[\s/>])[a-z][^\s/<>]*+(?![^<>]*/>)",
    re.IGNORECASE,
)
# Colours and cursor movements, window titles and links, and the bell and backspace beside them.
_TERMINAL_CODES = re.compile(
    rb"(?:\x1b\(B)?\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|[\x07\x08]"
)
_UNMARKED_UNICODE = re.compile(r"utf-(?:16|32)-?[bl]e", re.IGNORECASE)
_SAMPLE_CHARACTERS = 2000
_LEAST_LEGIBLE = 0.98
_BINARY = "application/octet-stream"
_CALENDAR = re.compile(r"\s*BEGIN:VCALENDAR\s", re.IGNORECASE)
_JSON = re.compile(r'\s*[\[{][\s\[{]*"')
_JSON_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])+')


class Decoded(NamedTuple):
    """This is what some bytes turn out to be when they are decoded as text."""

    text: str | None
    """The text, or None if the data is binary."""
    media_type: str


def decode(data: bytes) -> Decoded:
    """Detect the encoding of some bytes, and decode them."""
    data = data[:MAX_MARKUP_BYTES]
    if b"\x1b" in data and b"\0" not in data:
        data = _TERMINAL_CODES.sub(b"", data)  # chardet takes so many control bytes for binary.
    found = chardet.detect(data, prefer_superset=True, max_bytes=4 * MAX_CHARACTERS)
    text = data.decode(encoding, "replace") if (encoding := found["encoding"]) else None
    if text and "\x1b[" in text:
        text = _TERMINAL_CODES.sub(b"", text.encode(errors="replace")).decode()
    if text and _UNMARKED_UNICODE.fullmatch(encoding or "") and not _is_legible(text):
        return Decoded(None, _BINARY)
    return Decoded(text, found["mime_type"] or _BINARY)


def _is_legible(text: str) -> bool:
    """Return whether nearly all of a text can be printed, and some of it is ASCII.

    Almost any bytes decode as UTF-16. Real text in any script has a space, a digit or a line end.
    """
    sample = text[:_SAMPLE_CHARACTERS].strip("\0\ufeff")
    legible = [each for each in sample if each.isprintable() or each.isspace()]
    return len(legible) >= _LEAST_LEGIBLE * len(sample) and any(map(str.isascii, legible))


def read_text(text: str, name: str, context: ParseContext) -> Document:
    if _CALENDAR.match(text):
        from sorterd.extract.calendars import read_calendar

        return read_calendar(text, context)
    suffix = name.rpartition(".")[2].lower()
    if _HTML.match(text) or (suffix in ("html", "htm", "xhtml") and "</" in text):
        return read_html(text, context)
    if _XML.match(text):
        return _read_xml(text, context)
    text = text.lstrip()[: 6 * MAX_CHARACTERS]  # an escape takes six characters
    if _JSON.match(text):
        text = _JSON_ESCAPES.sub(lambda escapes: json.loads(f'"{escapes[0]}"'), text)
        return Document(unix_lines(text), kind="json")
    return Document(_STRAY_TAG.sub(lambda tag: " " if tag[1] else "", unix_lines(text)))


def _read_xml(markup: str, context: ParseContext) -> Document:
    """Read XML, and then the files that it holds in base64, as an e-invoice does."""
    if len(markup) > _SAFE_CHARACTERS:
        context.require(Tier.WORKER)
    context.set_kind("xml")
    files = _from_base64(_FILE_IN_XML.findall(markup))
    text = squeeze(html.unescape(_XML_MARKUP.sub(_xml_text, _FILE_IN_XML.sub("", markup))))
    inside = (context.read_embedded(file, "") for file in files if context.count_part())
    return Document(join_lines(chain([text], inside)), kind="xml")


def read_html(markup: str, context: ParseContext) -> Document:
    if len(markup) > _SAFE_CHARACTERS or markup.count("<") > _SAFE_TAGS:
        context.require(Tier.WORKER)
    context.set_kind("html")
    if markup.count("<") > MAX_MARKUP_DEPTH:
        steps = (-1 if tag[1] else 1 for tag in _NESTING_TAG.finditer(markup, 0, MAX_MARKUP_BYTES))
        depths = accumulate(steps, lambda depth, step: max(0, depth + step))
        if any(depth > MAX_MARKUP_DEPTH for depth in depths):
            raise CannotReadError(f"its elements are nested more than {MAX_MARKUP_DEPTH:,} deep")
    # Blocks part words, but inline tags must not: <b>In</b>voice.
    markup = _BLOCK_TAG.sub("\n<", markup[:MAX_MARKUP_BYTES])
    subject, texts = "", list[str]()
    for stretch in _STRETCH.finditer(markup):
        if stretch[0].count("=") > _MOST_ATTRIBUTES and _has_crowded_tag(stretch[0]):
            raise CannotReadError(f"an element has more than {_MOST_ATTRIBUTES:,} attributes")
        title, text = _parse_html(f"<body>{stretch[0]}" if texts else stretch[0])
        subject = subject or title
        texts.append(text)
    text = squeeze("".join(texts))
    if "data:image/" in markup:
        pictures = _from_base64(_INLINED_PICTURE.findall(markup))
        text = join_lines([text, read_pasted(pictures, text, context)])
    return Document(text, subject, kind="html")


def _from_base64(texts: list[str]) -> Iterator[bytes]:
    for text in texts:
        with suppress(binascii.Error):
            yield binascii.a2b_base64(text.encode(errors="ignore"))


def _has_crowded_tag(markup: str) -> bool:
    return any(tag.count("=") > _MOST_ATTRIBUTES for tag in _START_TAG.findall(markup))


def _parse_html(markup: str) -> tuple[str, str]:
    """Return the title and the visible text."""
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(markup)
    title = tree.css_first("head > title")
    subject = title.text() if title else ""
    tree.strip_tags([*_UNSEEN, "template"])
    return subject, tree.body.text() if tree.body else ""


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _xml_text(markup: re.Match[str]) -> str:
    """Return the text in a piece of XML markup. Many formats keep their data in attributes."""
    if markup[0][1] in "!?":
        return markup[1] or ""
    values = " ".join(map("".join, _XML_ATTRIBUTE.findall(markup[0])))
    return f"\n{values} "


def squeeze(text: str) -> str:
    """Remove the indentation of the markup, which would use up the character limit."""
    return "\n".join(" ".join(words) for line in text.splitlines() if (words := line.split()))
