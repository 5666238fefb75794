"""Makes sure that a journal is used for the archive that it describes."""

import os

from sorterd.config.overlaps import is_url
from sorterd.config.profile import Profile
from sorterd.console.terminal import short_path
from sorterd.errors import UsageError
from sorterd.journal import Journal
from sorterd.stores.base import Store


def bind(journal: Journal, profile: Profile, store: Store) -> None:
    """Record which archive the journal describes, unless it belongs to another."""
    refuse_another_archive(journal, profile, store)
    if journal.facts.get("archive") != profile.settings.archive:
        with journal.transaction():
            journal.facts.set("archive", profile.settings.archive)
            journal.facts.set("holds_mail", store.holds_mail)


def refuse_another_archive(journal: Journal, profile: Profile, store: Store) -> None:
    """Raise if the journal is that of another archive, or of another kind. An archive may move."""
    archive, known = profile.settings.archive, journal.facts.get("archive")
    if known is not None and journal.holds_mail != store.holds_mail:
        store.folders()  # An archive that is missing has not changed its kind, and says so.
        raise UsageError(
            f"{short_path(archive)} {'is now' if store.holds_mail else 'is no longer'} a mailbox. "
            "Is the share mounted? If the change is meant, run `sorterd init --fresh`."
        )
    if known and known != archive and not is_url(known) and _are_two(known, archive):
        raise UsageError(
            f"the state of profile {profile.name} is that of {short_path(known)}, which still "
            f"exists. Give {short_path(archive)} a profile name or a state_dir of its own."
        )


def _are_two(known: str, archive: str) -> bool:
    try:
        return bool(os.listdir(known)) and not os.path.samefile(known, archive)
    except OSError:
        return False
