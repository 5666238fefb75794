"""`sorterd restore` goes back to the journal's last backup."""

import click

from sorterd.cli import context
from sorterd.cli.preparation import working_model
from sorterd.console.terminal import local_time
from sorterd.errors import UsageError

_QUESTION = (
    "The journal seems whole, and `sorterd undo` is what puts files back. Replace it all the same, "
    "and forget the moves and corrections since its backup?"
)


@click.command()
@context.config_options
def restore() -> None:
    """Replace a damaged or missing journal with its last backup. No file is moved."""
    from sorterd.cli.onboarding.questions import can_ask
    from sorterd.journal.lifecycle import restore_journal, seems_whole
    from sorterd.sorter.sorter import Sorter
    from sorterd.system import locks

    profile = context.profile()
    if locks.is_held(profile.state.daemon_lock):
        raise UsageError("stop the daemon before `sorterd restore`.")
    if can_ask() and seems_whole(profile.state):
        click.confirm(_QUESTION, abort=True)
    made = local_time(restore_journal(profile.state))
    context.say(f"Restored the journal of {made}.")
    with Sorter(profile) as sorter:
        sorter.scan(deep=True)
        working_model(sorter)
    context.say("What was filed since then counts as sorterd's guess, and is not learned from.")
