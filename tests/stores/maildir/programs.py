"""mbsync and notmuch, each with a config of the test's own."""

import os
import subprocess

from tests.needs import program

_MBSYNC = """
IMAPStore far
Host 127.0.0.1
Port {port}
User {user}
PassCmd "cat {password_file}"
SSLType None
AuthMechs LOGIN

MaildirStore near
{location}
SubFolders {style}

Channel mail
Far :far:
Near :near:
Patterns *
Create Both
Expunge Both
CopyArrivalDate {copies_dates}
SyncState *
"""


def mbsync_for(account, maildir, copies_dates="yes"):
    config = maildir.archive.with_name("mbsyncrc")
    path = "" if maildir.dotted else f'Path "{maildir.archive}/"\n'
    config.write_text(
        "FSync no\n"
        + _MBSYNC.format(
            copies_dates=copies_dates,
            port=account.server.port,
            user=account.user,
            password_file=account.server.password_file,
            location=f'{path}Inbox "{maildir.inbox}"',
            style="Maildir++" if maildir.dotted else "Verbatim",
        )
    )
    return lambda what="-a": _run(["mbsync", "-c", config, what])


def notmuch_for(maildir):
    config = maildir.archive.with_name("notmuch-config")
    config.write_text(f"[database]\npath={maildir.archive}\n[new]\ntags=unread\n")
    return lambda *arguments: _run(["notmuch", *arguments], NOTMUCH_CONFIG=str(config)).split()


def _run(command, **variables):
    command = [program(command[0]), *command[1:]]
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)
    assert result.returncode == 0, result.stderr
    return result.stdout
