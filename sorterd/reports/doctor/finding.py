"""What one check found."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    check: str
    level: Literal["ok", "warning", "problem"]
    """A problem stops something from working. With a warning it works, but not at its best."""
    message: str
    remedy: str = ""
