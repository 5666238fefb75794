"""Defines what a store of mail can do besides what every store can."""

import logging
from abc import abstractmethod
from collections.abc import Collection, Sequence
from typing import NamedTuple

from sorterd.stores.base import Entry, Refusal, Store
from sorterd.stores.mail.names import keyword_for

log = logging.getLogger(__name__)

DELIVERY_SECONDS = 2
"""A message that entered its folder within this time of being received was not moved there."""

Counters = dict[str, list[float]]
"""For each of Archive, Junk and Trash, numbers that change when mail passes through it."""


class Departures(NamedTuple):
    """This tells of mail that may have entered Archive, Junk or Trash and left it again unseen."""

    at_most: float
    """How many messages did so."""
    suspects: set[Entry]
    """The inbox entries that may be those messages."""


class MailStore(Store):
    """A mail store has keywords, and folders for mail that was set aside."""

    holds_mail = True

    def also_file(self, entry: Entry, paths: Sequence[str]) -> list[str]:
        present = {keyword.lower() for keyword in self.keywords_of(entry)}
        new = [keyword for keyword in map(keyword_for, paths) if keyword.lower() not in present]
        self._warn_of(self.change_keywords(entry, add=new) if new else None)
        return new

    def remove_keywords(self, entry: Entry, keywords: Sequence[str]) -> None:
        """Take back the keywords that `also_file` set."""
        self._warn_of(self.change_keywords(entry, remove=keywords) if keywords else None)

    @abstractmethod
    def keywords_of(self, entry: Entry) -> list[str]:
        """Return the keywords of one message."""

    @abstractmethod
    def change_keywords(
        self, entry: Entry, add: Collection[str] = (), remove: Collection[str] = ()
    ) -> Refusal | None:
        """Add keywords to a message, and then remove others. Return why not, if it fails."""

    @abstractmethod
    def keywords(self, folder: str) -> dict[str, list[str]]:
        """Return the keywords of a folder's messages, by key."""

    @abstractmethod
    def make_folder(self, folder: str) -> Refusal | None:
        """Make an archive folder if it does not exist. Return why not, if it fails."""

    @abstractmethod
    def dates_set_aside(self, since: float) -> list[float]:
        """Return the received dates, from `since` on, of the mail in Archive, Junk and Trash.

        Mail that has been read may be left out, if `file_mail` would leave it in an inbox anyway.
        """

    @abstractmethod
    def counters(self) -> Counters:
        """Return what `departures` will need to know of this moment. It must be cheap."""

    @abstractmethod
    def departures(self, since: Counters, entries: Collection[Entry]) -> Departures:
        """Return which of these new inbox entries may have come out of Archive, Junk or Trash."""

    @abstractmethod
    def came_late(self, entries: Collection[Entry]) -> set[Entry]:
        """Return the entries, less those known to be in their folder since their delivery."""

    def position(self, entry: Entry) -> int | None:
        """Return a number that grows with each message that enters a folder, if there is one."""
        return None

    def folders_are_labels(self) -> bool:
        """Return whether one message can be in several folders, as on Gmail and Proton."""
        return False

    def _warn_of(self, refusal: Refusal | None) -> None:
        if refusal:
            log.warning("the keywords of a message were not changed: %s", refusal.reason)
