"""Each method that the config can name, through a working life: init, sort, correct, train."""

from pathlib import Path
from typing import get_args

import pytest

from sorterd.model.classifiers import METHODS
from sorterd.model.settings import Maintenance, Selection, Weighting
from tests.cli.in_process import json_of, run
from tests.home import Home

CHOICES = [
    *(f"classifier={name}" for name in METHODS),
    "classifier=svm kernel=polynomial",
    *(f"classifier=knn lsi=false weighting={name}" for name in get_args(Weighting)),
    *(f"classifier=knn features=50 selection={name}" for name in get_args(Selection)),
    *(f"classifier=knn lsi_maintenance={name}" for name in get_args(Maintenance)),
]


@pytest.mark.parametrize("choice", CHOICES)
def test_it_files_takes_corrections_and_is_retrained(tmp_path, choice):
    home = Home(tmp_path, each=12)
    run(*home.init_words(*choice.split(), "rounds=10", "threshold=0.3"))

    def filed(name, topic):
        home.drop(name, topic)
        return Path(json_of("sort")["destination"])

    guess = filed("a.txt", "Travel")
    assert guess == home.archive / "Travel/a.txt"
    (home.archive / "Work").mkdir()
    corrected = guess.rename(home.archive / "Work/a.txt")
    assert filed("b.txt", "Recipes").parent.name == "Recipes"
    assert "Work" in [each["category"] for each in json_of("classify", corrected)["ranking"]]
    home.fill("Music", "Music", 12)
    assert filed("c.txt", "Music").parent.name == "Music"
    run("train")
    assert filed("d.txt", "Bills").parent.name == "Bills"
