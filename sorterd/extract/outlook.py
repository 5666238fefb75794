"""Outlook's .msg files."""

from collections.abc import Iterator
from contextlib import suppress
from email.errors import HeaderParseError
from email.header import decode_header, make_header
from typing import cast

import compressed_rtf
from msgspec.structs import replace
from oxmsg import Message
from oxmsg.attachment import Attachment
from oxmsg.domain import constants
from oxmsg.storage import Storage

from sorterd.documents import Document
from sorterd.extract import mail, plain
from sorterd.extract.attempt import Attempt, first_part, quoted
from sorterd.extract.headers import Headers

_EMBEDDED_MESSAGE = "__substg1.0_3701000D"
_PROPERTIES = "__properties_version1.0"


def read_outlook(data: bytes, attempt: Attempt) -> Document:
    attempt.recognise("msg")
    return _message(Message.load(data), attempt)


def _message(message: Message, attempt: Attempt) -> Document:
    body = first_part(_texts(message, attempt))
    document = mail.with_body(_headers(message), body, attempt)
    sent = message.sent_date
    return replace(document, kind="msg", date=sent.timestamp() if sent else document.date)


def _headers(message: Message) -> Headers:
    """The headers it arrived with; mail that never left Exchange has only properties."""
    sender = message.sender or ""
    with suppress(HeaderParseError, LookupError, UnicodeError):
        sender = str(make_header(decode_header(sender)))
    return {
        "to": [recipient.email_address for recipient in message.recipients],
        **{name.lower(): [value] for name, value in message.message_headers.items()},
        "from": [sender],
        "subject": [message.subject],
    }


def _texts(message: Message, attempt: Attempt) -> Iterator[str]:
    yield _body(message, attempt)
    for attachment in message.attachments:
        if attempt.admits_part():
            yield from _attachment_texts(attachment, attempt)


def _body(message: Message, attempt: Attempt) -> str:
    if (text := message.body or "").strip():
        return plain.unix_lines(text)
    attempt.descend()
    try:
        if markup := message.html_body:
            return quoted(plain.read_html(markup, attempt))
    finally:
        attempt.depth -= 1
    rtf = message.properties.binary_prop_value(constants.PID_RTF_COMPRESSED)
    return attempt.attachment(compressed_rtf.decompress(rtf), "") if rtf else ""


def _attachment_texts(attachment: Attachment, attempt: Attempt) -> Iterator[str]:
    name, media_type = attachment.file_name or "", attachment.mime_type or ""
    yield name
    # python-oxmsg has no public way to a message that is attached as an object.
    for storage in cast(Storage, attachment._storage).storages:
        if storage.name == _EMBEDDED_MESSAGE:
            yield _embedded_text(storage, attempt)
    content = attachment.file_bytes
    is_ornament = attachment.properties.str_prop_value(constants.PID_ATTACH_CONTENT_ID)
    if content and media_type.endswith("pkcs7-mime"):
        yield mail.smime_text(content, attempt)
    elif content and not (is_ornament and media_type.startswith("image/")):
        yield attempt.attachment(content, name)


def _embedded_text(storage: Storage, attempt: Attempt) -> str:
    if not any(stream.name == _PROPERTIES for stream in storage.streams):
        return ""  # some other OLE object
    # An embedded message's properties have a header of 24 bytes, not 32 (MS-OXMSG 2.4.1).
    streams = tuple(
        type(stream)(stream.path, bytes(8) + stream.bytes_)
        if stream.name == _PROPERTIES
        else stream
        for stream in storage.streams
    )
    attempt.descend()
    try:
        return quoted(_message(Message(Storage(storage.path, streams, storage.storages)), attempt))
    finally:
        attempt.depth -= 1
