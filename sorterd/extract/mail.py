"""RFC 822 messages and mbox files."""

import re
from collections.abc import Iterator
from itertools import chain

import fast_mail_parser as mime
import webencodings
from msgspec.structs import replace

from sorterd.documents import Document
from sorterd.extract import plain
from sorterd.extract.attempt import Attempt, CannotReadError, Effort, first_part, quoted
from sorterd.extract.headers import Headers, envelope, header, lower_names, signature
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
_SIGNATURES = ("pgp-signature", "pkcs7-signature")
_ENCRYPTED = "the message is encrypted ({}), so only its headers were read"


def is_mail(data: bytes, name: str) -> bool:
    start = _START.match(data, 0, HEAD)
    return start is not None and bool(
        _TELLING_FIELD.match(data, start.end(), HEAD) or name.lower().endswith((".eml", ".mbox"))
    )


def read_mail(data: bytes, attempt: Attempt) -> Document:
    """One message, or an mbox as one document under the first message's headers."""
    if len(data) > _SAFE_BYTES:
        attempt.require(Effort.COMPLEX)
    start = _START.match(data, 0, HEAD)
    assert start is not None
    if b"\n" not in data[:HEAD]:
        data = data.replace(b"\r", b"\n")
    if not (start[1] and _NEXT_IN_MBOX.search(data)):
        attempt.recognise("mail")
        return _read_message(data[start.end() :], attempt)
    attempt.recognise("mbox")
    messages = _split_mbox(data, start.end(), attempt)
    first = _read_message(next(messages), attempt)
    rest = (attempt.attachment(message, "message.eml") for message in messages)
    return replace(first, text=first_part(chain([first.text], rest)), kind="mbox")


def with_body(headers: Headers, body: str, attempt: Attempt) -> Document:
    """The message, unless it was sent only to carry a scan that cannot be read yet."""
    if attempt.missing_ocr and not attempt.depth and len(body.split()) < 50:
        raise attempt.missing_ocr
    return envelope(headers, first_part([body, signature(headers)]))


def _split_mbox(data: bytes, start: int, attempt: Attempt) -> Iterator[bytes]:
    for separator in _NEXT_IN_MBOX.finditer(data, start):
        yield data[start : separator.start()]
        start = separator.end()
        if not attempt.admits_part():
            return
    yield data[start:]


def _read_message(data: bytes, attempt: Attempt) -> Document:
    if len(data) > MAX_MAIL_BYTES:
        raise CannotReadError(f"the message is larger than {MAX_MAIL_BYTES // 2**20} MB")
    try:
        root = mime.parse_email_tree(data, mode="lazy")
    except mime.MimeStructureError as error:
        cause = f"its parts are nested more than {MAX_MIME_DEPTH} deep"
        raise CannotReadError(cause) from error
    except mime.ParseError:
        attempt.note("the message is malformed, so it was read as plain text")
        return Document(plain.decode(data)[0] or "", kind="mail")
    if root.content_type.startswith("multipart/") and not root.children:
        attempt.note("the message's parts cannot be told apart, so it was read as plain text")
        body = _decode(_BLANK_LINE.split(data, 1)[-1], "")
        return with_body(lower_names(root.headers), plain.unix_lines(body), attempt)
    return _message(root, attempt)


def _message(root: mime.PyLazyMimePart, attempt: Attempt) -> Document:
    headers = lower_names(root.headers)
    return with_body(headers, _part_text(root, headers, attempt), attempt)


def _part_text(part: mime.PyLazyMimePart, headers: Headers, attempt: Attempt) -> str:
    if not attempt.admits_part():
        return ""
    attempt.descend()
    try:
        if part.children:
            return _container_text(part, attempt)
        return first_part([part.filename, _leaf_text(part, headers, attempt)])
    except mime.DecodeError:
        attempt.note("a part of the message is damaged and was not read")
        return part.filename
    finally:
        attempt.depth -= 1


def _container_text(part: mime.PyLazyMimePart, attempt: Attempt) -> str:
    if part.is_message:
        return first_part([part.filename, quoted(_message(part.children[0], attempt))])
    if part.content_type == "multipart/encrypted":
        attempt.note(_ENCRYPTED.format("PGP"))
        return ""
    texts = (_part_text(child, lower_names(child.headers), attempt) for child in part.children)
    if part.content_type == "multipart/alternative":
        # The plain form is often only "see the HTML version"; the fullest one says it all.
        return max(texts, key=len)
    return first_part(texts)


def _leaf_text(part: mime.PyLazyMimePart, headers: Headers, attempt: Attempt) -> str:
    media_type = part.content_type
    is_ornament = media_type.startswith("image/") and part.disposition != "attachment"
    if media_type.endswith(_SIGNATURES) or (is_ornament and part.content_id):
        return ""
    content = part.content or b""
    if media_type.endswith("pkcs7-mime"):
        return smime_text(content, attempt)
    if part.filename or not media_type.startswith("text/"):
        return attempt.attachment(content, part.filename)
    text = _decode(content, header(headers, "content-type"))
    if media_type == "text/html":
        return quoted(plain.read_html(text, attempt))
    return plain.unix_lines(text)


def smime_text(content: bytes, attempt: Attempt) -> str:
    """The text inside an S/MIME wrapping that only signs it."""
    attempt.require(Effort.COMPLEX)
    from asn1crypto.cms import ContentInfo

    try:
        wrapping = ContentInfo.load(content)
        if wrapping["content_type"].native == "signed_data":
            inner = wrapping["content"]["encap_content_info"]["content"].native
            return attempt.attachment(inner or b"", "signed.eml")
    except (ValueError, TypeError):
        pass
    attempt.note(_ENCRYPTED.format("S/MIME"))
    return ""


def _decode(content: bytes, content_type: str) -> str:
    label = found[1].lower() if (found := _CHARSET.search(content_type)) else "us-ascii"
    if label not in _VAGUE_CHARSETS and (encoding := webencodings.lookup(label)):
        return str(webencodings.decode(content, encoding)[0])
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return plain.decode(content)[0] or ""
