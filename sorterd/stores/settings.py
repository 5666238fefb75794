"""The config keys that say where documents are kept."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

MAX_FILE_BYTES = 512 * 2**20


@dataclass(frozen=True, kw_only=True)
class StoreSettings:
    archive: str
    """An absolute path, or an IMAP URL."""
    inboxes: Annotated[tuple[str, ...], Meta(min_length=1)]
    """Absolute paths, or IMAP folder names."""
    recursive: bool = False
    settle_seconds: Annotated[float, Meta(ge=0, le=86400)] = 2
    exclude: tuple[str, ...] = ()
    """Patterns for archive folders that are neither learned from nor filed into."""
