import subprocess
import sys

import pytest

from sorterd.errors import UsageError
from sorterd.stores import open_store
from sorterd.stores.settings import StoreSettings
from tests.stores.places import Files, Maildirs, message


def opened(archive, *inboxes):
    return open_store(StoreSettings(archive=str(archive), inboxes=tuple(map(str, inboxes))))


def test_a_maildir_kept_among_plain_folders_does_not_make_them_mail(tmp_path):
    files = Files(tmp_path)
    files.make("new")
    Maildirs(files.archive / "backup")
    assert not files.open().holds_mail


def test_a_maildir_inbox_may_have_an_empty_archive_elsewhere(tmp_path):
    assert opened(Files(tmp_path).archive, Maildirs(tmp_path / "mail").inbox).holds_mail


def test_mixtures_are_refused_with_the_way_out(tmp_path):
    files, mail = Files(tmp_path), Maildirs(tmp_path / "mail")
    nested = Maildirs(tmp_path / "nested", dotted=False)
    files.put("Bills", message("one"))
    for arguments, advice in [
        ((mail.archive, files.inbox), "is a plain folder"),
        ((nested.archive, files.inbox), "is a plain folder"),
        ((mail.archive, mail.inbox, files.inbox), "is a plain folder"),
        ((files.archive, mail.inbox), "holds plain files"),
        ((mail.archive, mail.inbox / "new"), "only a part of a Maildir"),
    ]:
        with pytest.raises(UsageError, match=advice):
            opened(*arguments)


def test_a_maildir_is_listed_without_loading_imap_or_watchdog(maildir):
    script = (
        "import sys; from sorterd.stores import open_store, settings;"
        "s = settings.StoreSettings(archive=sys.argv[1], inboxes=(sys.argv[1],));"
        "open_store(s).folders(); sys.exit(bool({'imapclient', 'watchdog'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", script, maildir.archive], check=True)
