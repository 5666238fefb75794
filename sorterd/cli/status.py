"""`sorterd status`: how things stand, at a glance."""

import json
import time
from typing import Any

import click

from sorterd.cli import context
from sorterd.terminal import count_of, short_path


@click.command()
@context.json_option
@context.config_options
def status(as_json: bool) -> None:
    """Show the daemon, the inboxes, the model and any alarm."""
    from sorterd.reports.status import status_of

    found = status_of(context.profiles())
    if as_json:
        print(json.dumps(found))
    else:
        context.say(f"The daemon is {'running' if found['daemon_running'] else 'not running'}.")
        for profile in found["profiles"]:
            context.say()
            _print(profile)
    context.finish(int(any("error" in profile for profile in found["profiles"])))


def _print(profile: dict[str, Any]) -> None:
    context.say(f"{profile['name']}: {short_path(profile['archive'])}")
    if "error" in profile:
        context.say(f"  ERROR    {profile['error']}")
        return
    counts, made = profile["counts"], profile["model_made_at"]
    lines = [
        ("inbox", f"{short_path(inbox['path'])}: {inbox['trouble'] or 'fine'}")
        for inbox in profile["inboxes"]
    ]
    lines += [
        (
            "archive",
            f"{counts['labels']:,} filed by you in {count_of(counts['folders'], 'folder')}, "
            f"{counts['guesses']:,} by sorterd",
        ),
        (
            "sorted",
            f"{counts['filed']:,} filed, {counts['corrected']:,} of them corrected; "
            f"{counts['held']:,} held now",
        ),
        ("budget", profile["budget"]["summary"]),
        ("model", f"made {_when(made)}" if made else "none yet"),
        ("retrain", _when(profile["next_retrain_at"]) if profile["next_retrain_at"] else "never"),
    ]
    lines += [("ALARM", message) for message in profile["alarms"].values()]
    for name, value in lines:
        context.say(f"  {name:8} {value}")


def _when(moment: float) -> str:
    seconds = abs(moment - time.time())
    units = ((86400, "day"), (3600, "hour"), (60, "minute"), (1, "second"))
    size, unit = next((each for each in units if seconds >= 2 * each[0]), units[-1])
    apart = count_of(int(seconds // size), unit)
    relative = f"in {apart}" if moment > time.time() else f"{apart} ago"
    return f"{time.strftime('%Y-%m-%d %H:%M', time.localtime(moment))} ({relative})"
