"""The default settings, and the survey's classifier, on the archives that people start with."""

import shutil

import pytest

pytestmark = pytest.mark.parametrize("base", [(), ("classifier=knn",)], ids=["default", "knn"])


def empty(home):
    shutil.rmtree(home.archive)
    home.archive.mkdir()


def test_three_folders_of_three_file_what_is_clear_and_hold_the_rest(home, start, base):
    empty(home)
    for topic in ("Bills", "Recipes", "Travel"):
        home.fill(topic, topic, 3)
        home.drop(f"{topic}.txt", topic)
    home.drop("stranger.txt", "Music")
    results = start(base=base).sort()
    assert results.pop("stranger.txt").action == "held"
    assert {(r.action, f"{r.category}.txt" == name) for name, r in results.items()} == {
        ("moved", True)
    }


@pytest.mark.parametrize("size", [1, 3, 6, 60])
def test_one_folder_does_not_take_everything(home, start, base, size):
    empty(home)
    home.fill("Bills", "Bills", size)
    home.drop("bill.txt", "Bills")
    home.drop("stranger.txt", "Music")
    results = start(base=base).sort()
    assert (results["bill.txt"].action, results["stranger.txt"].action) == ("moved", "held")


def test_an_empty_archive_holds_everything_and_learns_as_the_user_files(home, start, base):
    empty(home)
    desk = start(base=base)
    home.drop("bill.txt", "Bills")
    assert desk.sort()["bill.txt"].action == "held"
    home.fill("Bills", "Bills", 4)
    home.fill("Travel", "Travel", 4)
    assert desk.sort()["bill.txt"].destination == str(home.archive / "Bills/bill.txt")


def test_a_folder_of_five_holds_its_own_beside_one_of_five_hundred(home, start, base):
    empty(home)
    home.fill("Bills", "Bills", 500)
    home.fill("Garden", "Garden", 5)
    home.drop("seeds.txt", "Garden")
    assert start(base=base).sort()["seeds.txt"].destination == str(
        home.archive / "Garden/seeds.txt"
    )


@pytest.mark.parametrize("size", [3, 10, 50])
def test_one_folder_of_real_news_takes_few_other_articles(home, start, base, size, corpora):
    empty(home)
    (home.archive / "Tech").mkdir(parents=True)
    for path in sorted((corpora / "bbc/tech").iterdir())[:size]:
        shutil.copy(path, home.archive / "Tech")
    for topic in ("business", "sport", "politics"):
        for path in sorted((corpora / "bbc" / topic).iterdir())[:30]:
            shutil.copy(path, home.inbox / f"{topic} {path.name}")
    assert sum(result.action == "moved" for result in start(base=base).sort().values()) <= 9
