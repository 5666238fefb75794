"""A real sorter over real folders, and an audit that trusts nothing but the disk."""

import contextlib
import hashlib
import itertools
import os
import tempfile
from collections import Counter
from itertools import chain
from pathlib import Path

from sorterd.config.file import load_config, text_with_profile, write_text
from sorterd.journal.lifecycle import back_up, create_journal
from sorterd.sorter import requests
from sorterd.sorter.sorter import Sorter
from sorterd.training.retraining import train
from tests.home import text_about
from tests.needs import missing

LONG = bool(os.environ.get("SORTERD_LONG"))
FOLDERS = ("Bills", "Recipes", "Travel")
KEYS = {
    "settle_seconds": 0,
    "classifier": "knn",
    "threshold": 0.6,
    "retrain": "never",
    "rename": False,
}
"""What is filed then does not hang on how bold the budget is, and keeps its name."""


@contextlib.contextmanager
def other_filesystem(than):
    if not os.path.isdir("/dev/shm") or os.stat("/dev/shm").st_dev == os.stat(than).st_dev:
        missing("/dev/shm is not a second filesystem")
    with tempfile.TemporaryDirectory(prefix="sorterd-test-", dir="/dev/shm") as folder:
        yield Path(folder)


def configure(config, **keys):
    """Write a config of one profile, whose state is beside it."""
    write_text(config, text_with_profile('state_dir = "state"\n', "test", keys))
    return load_config(config).one(None)


def learn(profile):
    """What `sorterd init` does."""
    create_journal(profile.state)
    with Sorter(profile) as sorter:
        sorter.scan()
        train(profile, sorter.journal)
        back_up(sorter.journal)


def files_below(*roots):
    """Hidden ones too."""
    found = {Path(top, name) for root in roots for top, _, names in os.walk(root) for name in names}
    return sorted(path for path in found if path.is_file() and not path.is_symlink())


class Bench:
    """`expected` counts the copies that there should be of each content."""

    def __init__(self, root, inbox=None, archive=None, **keys):
        self.root, self.config = root, root / "config.toml"
        self.archive, self.inbox = archive or root / "archive", inbox or root / "inbox"
        self.expected = Counter()
        self._numbers = itertools.count()
        self.inbox.mkdir(parents=True, exist_ok=True)
        for folder in FOLDERS:
            (self.archive / folder).mkdir(parents=True)
            for number in range(3):
                self.write(self.archive / folder / f"own {number}.txt", self.text(folder))
        places = {"archive": str(self.archive), "inboxes": [str(self.inbox)]}
        self.profile = configure(self.config, **places | KEYS | keys)
        learn(self.profile)
        self._sorter = None

    @property
    def sorter(self):
        self._sorter = self._sorter or Sorter(self.profile)
        return self._sorter

    def close(self):
        """The next use of `sorter` is as by a new process."""
        if self._sorter:
            self._sorter.close()
        self._sorter = None

    def text(self, topic):
        return text_about(topic, next(self._numbers)).encode()

    def write(self, path, data):
        path.write_bytes(data)
        self.expected[data] += 1
        return path

    def drop(self, name=None, topic="Bills"):
        return self.write(self.inbox / (name or f"{next(self._numbers)}.txt"), self.text(topic))

    def filed(self, name=None, topic="Bills"):
        """Where a new arrival has been filed."""
        arrival = self.drop(name, topic)
        return Path(self.sort()[arrival.name].destination)

    def sort(self):
        results = chain(*self.sorter.sort(self.sorter.scan(postpone=True)))
        return {os.path.basename(result.path): result for result in results}

    def undo(self, path):
        self.sorter.locate_all({os.path.relpath(Path(path).parent, self.archive)}, narrowly=True)
        return requests.undo(self.sorter, [self.sorter.item_at(str(path))])[0]

    def state_of(self, path):
        self.sorter.scan(deep=True)
        return self.sorter.item_at(str(path)).state

    def labels(self):
        return self.sorter.journal.items.counts().get("label", 0)

    def files(self):
        return files_below(self.archive, self.inbox)

    def on_disk(self):
        """An unfinished copy does not count: recovery may remove it."""
        return Counter(path.read_bytes() for path in self.files() if path.suffix != ".copy")

    def user_destroyed(self):
        """Call it after the user has deleted or overwritten something."""
        self.expected &= self.on_disk()

    def audit(self, may_be_doubled=()):
        """Each file is there once, with its bytes, and the journal knows where."""
        self.sorter.scan(deep=True)
        files = {path: path.read_bytes() for path in self.files()}
        found = Counter(files.values())
        assert not self.expected - found, "lost"
        assert set(found - self.expected) <= set(may_be_doubled), "doubled"
        assert not [path for path in files if path.name.startswith(".")], "hidden"
        self.expected = found
        journal = self.sorter.journal
        assert not journal.moves.open()
        known = [(self.sorter.location_of(item), item.digest) for item in journal.items.present()]
        real = [(str(path), hashlib.sha256(data).digest()) for path, data in files.items()]
        # An empty file is unknown to the journal for as long as it may yet be written.
        assert _without_empty(known) == _without_empty(real)


def _without_empty(files):
    return sorted(file for file in files if file[1] != hashlib.sha256().digest())
