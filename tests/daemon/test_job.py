import dataclasses

import pytest

from sorterd.daemon.job import run_job
from sorterd.journal import Journal
from sorterd.journal.history import read_history
from sorterd.training import retraining
from tests.home import sorterd


@pytest.mark.parametrize(
    ("trouble", "words"), [("failed", "no space"), ("rejected", "clearly worse")]
)
def test_a_failed_or_worse_model_does_not_replace_the_working_one(
    home, monkeypatch, trouble, words
):
    home.init()
    profile, real = home.profile, retraining.retrain
    working = profile.state.model.read_bytes()

    def retrain(*arguments):
        if trouble == "failed":
            raise OSError("no space")
        return dataclasses.replace(real(*arguments), worse=True, previous_accuracy=1.0)

    with monkeypatch.context() as patch:
        patch.setattr(retraining, "retrain", retrain)
        run_job(profile)
    assert profile.state.model.read_bytes() == working
    assert read_history(profile.state.history)[-1]["result"] == trouble
    assert words in sorterd("status").stdout

    assert run_job(profile).result == "kept"
    with Journal(profile.state) as journal:
        assert journal.facts.alarms() == {}
