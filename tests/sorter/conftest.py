import contextlib
import os
from itertools import chain

import pytest

from sorterd.config.drafts import draft_profile
from sorterd.config.file import config_path
from sorterd.journal import Journal
from sorterd.journal.lifecycle import create_journal
from sorterd.journal.state import StateFolder
from sorterd.sorter.sorter import Sorter
from sorterd.training.retraining import train

SURVEY_RULE = ("classifier=knn", "threshold=0.6")
"""What is filed then does not hang on how bold the budget is."""


class Desk:
    """A sorter in this process."""

    def __init__(self, sorter):
        self.sorter, self.journal = sorter, sorter.journal

    def sort(self, **options):
        results = chain(*self.sorter.sort(self.sorter.scan(deep=True), **options))
        return {os.path.basename(result.path): result for result in results}

    def state_of(self, path):
        self.sorter.scan(deep=True)
        return self.sorter.item_at(str(path)).state


@pytest.fixture
def start(home):
    with contextlib.ExitStack() as stack:

        def started(*pairs, base=SURVEY_RULE):
            keys = ["settle_seconds=0", *base, *pairs]
            _, profile = draft_profile(
                config_path(), None, str(home.archive), [str(home.inbox)], keys
            )
            create_journal(profile.state)
            sorter = stack.enter_context(Sorter(profile))
            sorter.scan()
            train(profile, sorter.journal)
            return Desk(sorter)

        yield started


@pytest.fixture
def journal(tmp_path):
    create_journal(state := StateFolder(tmp_path / "state/profile"))
    with Journal(state) as journal:
        yield journal
