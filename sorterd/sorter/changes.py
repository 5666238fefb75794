"""Decides what it means when an item turns up somewhere."""

import re
import time

from sorterd.journal import Journal
from sorterd.journal.tables.guesses import Mend
from sorterd.journal.tables.items import Item, State
from sorterd.sorter.entries import entry_of
from sorterd.stores.base import Content, Entry
from sorterd.stores.patterns import caseless

_SLIP_SECONDS = 86400
"""A label that is moved or deleted so soon after it was given is taken to have been a slip."""


class Changes:
    """Collects changes to items, for one transaction."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._now = time.time()
        self._added: list[Item] = []
        self._updated: dict[int, tuple[Item, Item]] = {}
        self._judged: list[tuple[int, str | None]] = []
        self._renamed: dict[str, str] = {}
        self._retracted: set[str] = set()
        """The categories out of which the user has taken a label."""
        self.users_moves: list[tuple[Item, Item]] = []
        """Each item that the user has moved, as it was and as it is."""

    def add(self, entry: Entry, content: Content, category: str | None, state: State) -> None:
        """Record a new item."""
        self._added.append(
            Item(
                folder=entry.folder,
                key=entry.key,
                digest=content.digest,
                date=content.date,
                name=entry.name,
                fingerprint=entry.fingerprint,
                seen=entry.seen,
                flagged=entry.flagged,
                seen_at=self._now if entry.seen else 0,
                identity=content.identity,
                state=state,
                category=category,
                added_at=self._now,
            )
        )

    def follow(
        self, item: Item, entry: Entry, category: str | None, content: Content | None = None
    ) -> None:
        """Record that an item, or its folder, was renamed, flagged or edited. Its state stays."""
        self._update(item, _placed(item, entry, category, content, item.state))

    def came_back(self, item: Item, entry: Entry, content: Content | None) -> None:
        """Record that a message is back in an inbox, as from Junk, and that this judges nothing."""
        self._update(item, _placed(item, entry, None, content, "backlog"))

    def filed_by_sorterd(
        self, item: Item, entry: Entry, category: str | None, content: Content | None = None
    ) -> None:
        """Record sorterd's own move, which makes a guess or, into an inbox, an arrival."""
        self._update(
            item, _placed(item, entry, category, content, "guess" if category else "arrival")
        )

    def moved_by_user(
        self, item: Item, entry: Entry, category: str | None, content: Content | None = None
    ) -> None:
        """Record the user's move: into the archive it makes a label, and out of it a kept item.

        Either way it shows whether sorterd's decision about the item was right.
        """
        state = item.state
        if state == "label" and item.category and item.category != category and not item.gone_at:
            self._retracted.add(item.category)
        if category is not None or item.category is not None:
            state = "kept" if category is None else "label"
            if category is not None or item.state == "guess":
                wrong_period = category == item.category and _is_other_period(item, entry)
                self._judged.append((item.id, None if wrong_period else category))
        self._update(item, _placed(item, entry, category, content, state))
        self.users_moves.append(self._updated[item.id])

    def gone(self, item: Item, successor: Item | None = None) -> None:
        """Record that an item has gone, perhaps after the user made `successor` as its copy."""
        self._update(item, item._replace(gone_at=self._now))
        if successor is None:
            return
        self.users_moves.append((item, successor))
        if item.state == "label" and item.category and item.category != successor.category:
            self._retracted.add(item.category)
        if successor.state == "label":
            self._judged.append((item.id, successor.category))
        elif item.category is not None and successor.id not in self._updated:
            self._update(successor, successor._replace(state="kept"))
            self._judged += [(item.id, None)] if item.state == "guess" else []

    def replaced_by_copy(self, item: Item, copy: Item) -> None:
        """Record that an item lives on as its copy, and so keeps its state and its history."""
        self.follow(item, entry_of(copy), copy.category, _content_of(copy))
        self.gone(copy)

    def guess_again(self, item: Item, there: Item) -> None:
        """Record that a guess, which may be `there` as a copy, was not corrected after all."""
        self.filed_by_sorterd(item, entry_of(there), there.category, _content_of(there))
        if there.id != item.id:
            self.gone(there)

    def category_renamed(self, old: str, new: str) -> None:
        """Have earlier decisions follow a category to its new name."""
        self._renamed[old] = new

    def displaced(self) -> list[Item]:
        """Return the archived items that have left their places, as they were before."""
        return [
            old
            for old, new in self._updated.values()
            if old.category and (new.gone_at or old.place != new.place)
        ]

    def commit(self) -> None:
        """Write the changes. Call this inside a transaction."""
        journal, pairs = self._journal, self._updated.values()
        relabelled = {new.id for old, new in pairs if _must_be_learned_again(old, new)}
        revision = 0
        if relabelled or self._judged or any(item.state == "label" for item in self._added):
            revision = journal.facts.revise()
        rewritten = {new.id: new for old, new in pairs if old.gone_at or old.digest != new.digest}
        known = journal.readings.known(i.digest for i in [*self._added, *rewritten.values()])

        def completed(item: Item, has_new_content: bool, has_new_label: bool) -> Item:
            if has_new_content and item.needs_extraction == (item.digest in known):
                item = item._replace(needs_extraction=item.digest not in known)
            return item._replace(label_revision=revision) if has_new_label else item

        journal.items.add(completed(item, True, item.state == "label") for item in self._added)
        journal.items.update(
            (old, completed(new, new.id in rewritten, new.id in relabelled)) for old, new in pairs
        )
        journal.decisions.rename_categories(self._renamed)
        mends = self._mends()
        self._record_guesses(revision, {mend.wrong for mend in mends})
        journal.decisions.judge(self._judged, self._now)
        if mends or self._judged:
            journal.guesses.excuse_followers(mends, self._now)
        journal.readings.purge(
            old.digest for old, new in pairs if new.gone_at or old.digest != new.digest
        )

    def _record_guesses(self, revision: int, with_slips: set[str]) -> None:
        guesses = self._journal.guesses
        items = [item for item in self._added if item.state == "guess"]
        items += [new for _, new in self._updated.values() if not new.gone_at]
        guesses.rename_categories(self._renamed)
        guesses.add((i.digest, i.category) for i in items if i.category and i.state == "guess")
        guesses.remove((i.digest, i.category) for i in items if i.category and i.state == "label")
        retracted = {self._renamed.get(category, category) for category in self._retracted}
        guesses.put_in_doubt(retracted | with_slips, revision)

    def _mends(self) -> list[Mend]:
        """Return a mend for each label that has left its category soon after it was given."""
        left = {}
        for old, new in self._updated.values():
            if (label := _label_of(old)) and new.state != "guess":
                wrong, right = self._renamed.get(label, label), _label_of(new)
                if wrong != right:
                    left[old.id] = wrong, right
        return [
            Mend(*left[decision.item], decision.judged_at, self._now)
            for decision in self._journal.decisions.get(left).values()
            if decision.judged_at and decision.judged_at > self._now - _SLIP_SECONDS
        ]

    def _update(self, old: Item, new: Item) -> None:
        self._updated[old.id] = old, new


def _placed(
    item: Item, entry: Entry, category: str | None, content: Content | None, state: State
) -> Item:
    """Return the item as it is at its new place, with its new content if it was edited."""
    content = content or _content_of(item)
    # An edit, or a new name, may make a held file clear, so it is ranked again.
    is_as_ranked = entry.seen or (content.digest == item.digest and entry.key == item.key)
    # So may a change of flags, once the daemon has nothing newer to rank.
    same_flags = (entry.seen, entry.flagged) == (item.seen, item.flagged)
    ranked = item.ranked_revision if same_flags else min(item.ranked_revision, 0)
    return item._replace(
        folder=entry.folder,
        key=entry.key,
        name=entry.name,
        fingerprint=entry.fingerprint,
        seen=entry.seen,
        flagged=entry.flagged,
        seen_at=time.time() if entry.seen and not item.seen else item.seen_at,
        digest=content.digest,
        identity=content.identity,
        date=content.date,
        state=state,
        category=category,
        gone_at=None,
        ranked_revision=ranked if is_as_ranked else -1,
    )


def _content_of(item: Item) -> Content:
    return Content(item.digest, b"", item.date, item.identity)


def _must_be_learned_again(old: Item, new: Item) -> bool:
    """Return whether an item has another label, or other words in place of those it had."""
    return _label_of(old) != _label_of(new) or old.digest != new.digest


def _label_of(item: Item) -> str | None:
    return item.category if item.state == "label" and item.gone_at is None else None


def _is_other_period(item: Item, entry: Entry) -> bool:
    """Return whether a guess went to another period of its category, and not to a part of its own.

    `Bills/2025/03` has all the words and numbers of `Bills/2025`, and `Bills/2026` does not.
    """
    old, new = (set(re.findall(r"[^\W_]+", caseless(at.folder))) for at in (item, entry))
    return item.state == "guess" and not (old <= new or new <= old)
