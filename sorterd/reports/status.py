"""How things stand, from the journal alone: no model is loaded and no server is asked."""

import os
import time
from collections.abc import Sequence
from typing import Any

from sorterd.config.overlaps import is_url
from sorterd.config.profile import Profile
from sorterd.errors import SorterdError
from sorterd.journal import Journal, locks


def status_of(profiles: Sequence[Profile]) -> dict[str, Any]:
    running = locks.is_held(profiles[0].state.daemon_lock)
    return {"daemon_running": running, "profiles": [_profile(p, running) for p in profiles]}


def _profile(profile: Profile, running: bool) -> dict[str, Any]:
    head = {"name": profile.name, "archive": profile.settings.archive}
    try:
        with Journal(profile.state) as journal:
            facts = journal.facts
            return head | {
                "inboxes": [
                    {"path": inbox, "trouble": _trouble(profile, inbox)}
                    for inbox in profile.settings.inboxes
                ],
                "counts": _counts(journal),
                "budget": facts.get("standing", {"summary": "not known yet"}),
                "model_made_at": facts.get("model_made_at"),
                "next_retrain_at": _next_retrain(
                    profile, facts.get("trained", {}).get("at"), running
                ),
                "alarms": facts.alarms(),
            }
    except SorterdError as error:
        return head | {"error": str(error)}


def _counts(journal: Journal) -> dict[str, int]:
    states, tally = journal.items.counts(), journal.decisions.tally()
    return {
        "labels": states.get("label", 0),
        "guesses": states.get("guess", 0),
        "folders": len(journal.items.labels_by_category()),
        "held": sum(n for state, n in states.items() if state not in ("label", "guess")),
        "filed": tally.filed,
        "corrected": tally.corrected,
        "confirmed": tally.confirmed,
    }


def _trouble(profile: Profile, inbox: str) -> str | None:
    if is_url(profile.settings.archive):
        return None
    if not os.path.isdir(inbox):
        return "it does not exist. Is the share mounted?"
    return None if os.access(inbox, os.R_OK | os.W_OK | os.X_OK) else "permission is lacking"


def _next_retrain(profile: Profile, last: float | None, running: bool) -> float | None:
    """In the past if a run was missed, which the daemon makes up for when it starts."""
    schedule, now = profile.schedule, time.time()
    if schedule is None:
        return None
    due = schedule.due_after(min(last or now, now))
    return schedule.due_after(now) if running and due < now else due
