"""Reads RFC 822 messages and mbox files."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

import fast_mail_parser as mime
import webencodings
from msgspec.structs import replace

from sorterd.documents import Document
from sorterd.extract import plain
from sorterd.extract.context import CannotReadError, ParseContext, Tier, as_text, join_lines
from sorterd.extract.headers import Headers, envelope, header, lower_names, signature
from sorterd.extract.pasted import read_pasted
from sorterd.extract.settings import MAX_MAIL_BYTES, MAX_MIME_DEPTH

HEAD = 2**16
"""How much of a file is searched for the headers that show it to be mail."""

_SAFE_BYTES = 4 * 2**20
_FIELD = rb"[A-Za-z][!-9;-~]*+[ \t]*:"
_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(>?From [^:\s][^\r\n]*[\r\n]+)?(?=%s)" % _FIELD)
# Lines are passed over, up to the first empty one, until a field that a typed memo would lack.
_TELLING_FIELD = re.compile(
    rb"(?:[^\r\n]++(?:\r\n?+|\n))*?"
    rb"(?:from[ \t]*:[^\r\n]*@|received:[ \t]*(?:from|by|\()|content-type:[ \t]*\w+/"
    rb"|(?:message-id|return-path|delivered-to|mime-version):)",
    re.IGNORECASE,
)
_NEXT_IN_MBOX = re.compile(
    rb"\nFrom (?:\S++ *\r?|[^\n]{0,200}\d\d:\d\d[^\n]{0,99})\n(?=%s)" % _FIELD
)
_BLANK_LINE = re.compile(rb"\n\r?\n")
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w:.-]+)""", re.IGNORECASE)
# Mail programs write these labels by default, whatever the bytes are.
_VAGUE_CHARSETS = {"us-ascii", "ascii", "utf-8", "utf8"}
# Browsers refuse these, so the web's table of labels does not decode them.
_MAIL_ONLY_CHARSETS = {
    **dict.fromkeys(("iso-2022-kr", "csiso2022kr"), "iso2022_kr"),
    **dict.fromkeys(("hz-gb-2312", "hz"), "hz"),
    **dict.fromkeys(("utf-7", "unicode-1-1-utf-7", "csunicode11utf7"), "utf-7"),
    **dict.fromkeys(("iso-2022-jp-2", "csiso2022jp2"), "iso2022_jp_2"),
}
_ENCODED_WORD = re.compile(r"=\?[\w-]+\?[bq]\?[!->@-~]*\?=", re.IGNORECASE | re.ASCII)
_FROM_FIELD = re.compile(
    rb"(?:[^\r\n][^\n]*+\n)*?(from[ \t]*:[^\n]*+(?:\n[ \t][^\n]*+)*+)", re.IGNORECASE
)
# With this parameter, a space before a line's end marks a break inside a word (RFC 3676).
_DELETES_SPACES = re.compile(r"""delsp\s*=\s*["']?yes""", re.IGNORECASE)
_SOFT_BREAK = re.compile(r"(?<!\n--) \n(?:>+ ?| )?")
_PAGE_RESOURCES = ("/css", "javascript", "woff", "woff2", "/ttf")
_SIGNATURES = ("pgp-signature", "pkcs7-signature")
_ENCRYPTED = "the message is encrypted ({}), so only its headers were read"


def is_mail(data: bytes, name: str) -> bool:
    start = _START.match(data, 0, HEAD)
    return start is not None and bool(
        _TELLING_FIELD.match(data, start.end(), HEAD) or name.lower().endswith((".eml", ".mbox"))
    )


def read_mail(data: bytes, context: ParseContext) -> Document:
    """Read one message, or an mbox as one document under the first message's headers."""
    if len(data) > _SAFE_BYTES:
        context.require(Tier.WORKER)
    start = _START.match(data, 0, HEAD)
    assert start is not None
    if b"\n" not in data[:HEAD]:
        data = data.replace(b"\r", b"\n")
    if not (start[1] and _NEXT_IN_MBOX.search(data)):
        context.set_kind("mail")
        return _read_message(data[start.end() :], context)
    context.set_kind("mbox")
    messages = _split_mbox(data, start.end(), context)
    first = _read_message(next(messages), context)
    rest = (context.read_embedded(message, "message.eml") for message in messages)
    return replace(first, text=join_lines(chain([first.text], rest)), kind="mbox")


def with_body(headers: Headers, body: str, sender: str = "") -> Document:
    """Return the document of a message that has these headers and this body."""
    return envelope(headers, join_lines([body, signature(headers)]), sender)


def _split_mbox(data: bytes, start: int, context: ParseContext) -> Iterator[bytes]:
    for separator in _NEXT_IN_MBOX.finditer(data, start):
        yield data[start : separator.start()]
        start = separator.end()
        if not context.count_part():
            return
    yield data[start:]


def _read_message(data: bytes, context: ParseContext) -> Document:
    if len(data) > MAX_MAIL_BYTES:
        raise CannotReadError(f"the message is larger than {MAX_MAIL_BYTES // 2**20} MB")
    try:
        root = mime.parse_email_tree(data, mode="lazy")
    except mime.MimeStructureError as error:
        cause = f"its parts are nested more than {MAX_MIME_DEPTH} deep"
        raise CannotReadError(cause) from error
    except mime.ParseError:
        context.note("the message is malformed, so it was read as plain text")
        return Document(plain.decode(data).text or "", kind="mail")
    if root.content_type.startswith("multipart/") and not root.children:
        context.note("the message's parts cannot be told apart, so it was read as plain text")
        body = _decode(_BLANK_LINE.split(data, 1)[-1], "")
        return with_body(lower_names(root.headers), plain.unix_lines(body), _sender(data))
    return _message(root, context, _sender(data))


def _sender(data: bytes) -> str:
    """Return the address in From, parsed before a name's encoded words can pass for syntax."""
    try:
        found = _FROM_FIELD.match(data, 0, HEAD)
        author = mime.parse_email(found[1] + b"\n\n", mode="metadata").from_ if found else None
    except mime.ParseError:
        return ""
    return author.address if author else ""


def _message(root: mime.PyLazyMimePart, context: ParseContext, sender: str = "") -> Document:
    headers = lower_names(root.headers)
    if "=?" in (subject := header(headers, "subject")):
        headers["subject"] = [_ENCODED_WORD.sub(_decode_word, subject)]
    pictures: list[bytes] = []
    body = _part_text(root, headers, pictures, context)
    if pictures:
        body = join_lines([body, read_pasted(pictures, body, context)])
    return with_body(headers, body, sender)


def _part_text(
    part: mime.PyLazyMimePart, headers: Headers, pictures: list[bytes], context: ParseContext
) -> str:
    """Return the text of a part, and add the pictures that are set in its body to `pictures`."""
    if not context.count_part():
        return ""
    try:
        with context.nesting:
            if part.children:
                return _container_text(part, pictures, context)
            is_referred_to = part.content_id or "content-location" in headers
            if is_referred_to and part.disposition != "attachment":
                if part.content_type.startswith("image/"):
                    pictures.append(part.content or b"")
                    return part.filename
                if part.content_type.endswith(_PAGE_RESOURCES):
                    return ""
            return join_lines([part.filename, _leaf_text(part, headers, context)])
    except mime.DecodeError:
        context.note("a part of the message is damaged and was not read")
        return part.filename


def _container_text(part: mime.PyLazyMimePart, pictures: list[bytes], context: ParseContext) -> str:
    if part.is_message:
        return join_lines([part.filename, as_text(_message(part.children[0], context))])
    if part.content_type == "multipart/encrypted":
        context.note(_ENCRYPTED.format("PGP"))
        return ""

    def texts(children: Iterable[mime.PyLazyMimePart]) -> Iterator[str]:
        return (_part_text(each, lower_names(each.headers), pictures, context) for each in children)

    if part.content_type != "multipart/alternative":
        return join_lines(texts(part.children))
    # The plain form is often only "see the HTML version", so the fullest one is taken. An
    # invitation's event is no form of the body: it adds the place and the day.
    events = [child for child in part.children if child.content_type == "text/calendar"]
    forms = [child for child in part.children if child.content_type != "text/calendar"]
    return join_lines([max(texts(forms), key=len, default=""), *texts(events)])


def _leaf_text(part: mime.PyLazyMimePart, headers: Headers, context: ParseContext) -> str:
    media_type = part.content_type
    if media_type.endswith(_SIGNATURES):
        return ""
    content = part.content or b""
    if "x-apple-content-length" in headers and not content.strip():
        context.note("an attachment was not read: Apple Mail keeps it in another file")
        return ""
    if media_type.endswith("pkcs7-mime"):
        return smime_text(content, context)
    if part.filename or not media_type.startswith("text/") or media_type == "text/rtf":
        return context.read_embedded(content, part.filename)
    content_type = header(headers, "content-type")
    text = _decode(content, content_type)
    if media_type == "text/html":
        return as_text(plain.read_html(text, context))
    if media_type == "text/calendar":
        return plain.read_text(text, "", context).text
    text = plain.unix_lines(text)
    if content_type and _DELETES_SPACES.search(content_type):
        return _SOFT_BREAK.sub("", text)
    return text


def smime_text(content: bytes, context: ParseContext) -> str:
    """Return the text inside an S/MIME wrapping, if that signs it and does not encrypt it."""
    context.require(Tier.WORKER)
    from asn1crypto.cms import ContentInfo

    try:
        wrapping = ContentInfo.load(content)
        if wrapping["content_type"].native == "signed_data":
            inner = wrapping["content"]["encap_content_info"]["content"].native
            return context.read_embedded(inner or b"", "signed.eml")
    except (ValueError, TypeError):
        pass
    context.note(_ENCRYPTED.format("S/MIME"))
    return ""


def _decode_word(word: re.Match[str]) -> str:
    """Decode a header's encoded word, which the parser leaves if it lacks the character set."""
    from email.errors import HeaderParseError
    from email.header import decode_header

    try:
        content, label = decode_header(word[0])[0]
    except HeaderParseError:
        return word[0]
    return _decode(content, f"charset={label}") if isinstance(content, bytes) else content


def _decode(content: bytes, content_type: str) -> str:
    label = found[1].lower() if (found := _CHARSET.search(content_type)) else "us-ascii"
    if label in _MAIL_ONLY_CHARSETS:
        return content.decode(_MAIL_ONLY_CHARSETS[label], "replace")
    if label not in _VAGUE_CHARSETS and (encoding := webencodings.lookup(label)):
        return str(webencodings.decode(content, encoding)[0])
    try:
        return content.decode().removeprefix("\ufeff")
    except UnicodeDecodeError:
        return plain.decode(content).text or ""
