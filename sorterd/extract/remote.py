"""Reading a file on a cluster's worker, with the same parsers, deadline and memory cap as here."""

import functools

from sorterd.documents import Reading
from sorterd.extract.reader import Reader
from sorterd.extract.settings import ReadSettings

_reader = functools.cache(Reader)


def read_remotely(
    digest: bytes, data: bytes, name: str, settings: ReadSettings
) -> tuple[bytes, Reading]:
    return digest, _reader(settings).read(data, name)
