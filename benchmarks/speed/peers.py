"""sorterd beside its peers: each learns 20 Newsgroups' training half and sorts its test half.

    python -m benchmarks.speed.peers $SORTERD_CORPORA/20news-bydate

The contenders take turns, as whole processes on fresh copies of the same files. A ratio is the
median over the rounds of a peer's time divided by sorterd's in the same round.
"""

import random
import shutil
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

import click

from benchmarks.speed.measuring import Measured, Place, measure
from sorterd.evaluation.tables import table

PEERS = {
    "Reading and renaming alone": "floor",
    "scikit-learn script": "svm",
    "fastText": "fast_text",
    "gensim LSI": "gensim_lsi",
    "paperless recipe": "paperless",
}
ADDED = 500


def numbered(tree):
    """Each article under a name that says nothing of its group."""
    paths = sorted(tree.glob("*/*/*"))
    random.Random(0).shuffle(paths)
    return [(path, f"{number:06d}") for number, path in enumerate(paths)]


def lay_out(articles, half, folder_of):
    for path, name in articles:
        if path.parts[-3] == half:
            folder_of(path).mkdir(exist_ok=True)
            shutil.copy2(path, folder_of(path) / name)


def run_script(module, action, place):
    name = f"benchmarks.speed.scripts.{module}"
    return measure([sys.executable, "-m", name, action, place.archive, place.inbox, place.state])


def our_update(place, added):
    """The seconds of the SVD update alone, as gensim's are those of `add_documents` alone."""
    from sorterd.extract.reader import Reader
    from sorterd.extract.settings import ReadSettings
    from sorterd.journal.state import StateFolder
    from sorterd.model import storage

    model = storage.load(StateFolder(place.state / "sorterd/archive").model)
    reader = Reader(ReadSettings())
    readings = (reader.read(path.read_bytes(), "") for path, _ in added)
    model.learn({10**9 + number: found.document for number, found in enumerate(readings)})
    features, rows = model.features, model.rows
    started = time.perf_counter()
    features.maintained(rows, "update")
    return time.perf_counter() - started


def take_turn(module, articles):
    """The measurements by step, and the share of the test half that was moved, and rightly."""
    test = [(path, name) for path, name in articles if path.parts[-3] == "test"]
    steps = {}
    with Place() as place:
        lay_out(articles, "train", lambda path: place.archive / path.parent.name)
        if module:
            steps["learn"] = run_script(module, "learn", place)
        else:
            keys = "--set", "settle_seconds=0"
            steps["learn"] = place.sorterd("init", place.archive, "--inbox", place.inbox, *keys)
        lay_out(test[:ADDED], "test", lambda _: place.inbox)
        if module == "gensim_lsi":
            steps["update"] = Measured(float(run_script(module, "add", place).output), 0, "")
        elif not module:
            steps["update"] = Measured(our_update(place, test[:ADDED]), 0, "")
        lay_out(test[ADDED:], "test", lambda _: place.inbox)
        steps["sort"] = run_script(module, "sort", place) if module else place.sorterd("sort")
        moved = len(test) - len(list(place.inbox.iterdir()))
        right = sum((place.archive / path.parent.name / name).exists() for path, name in test)
    return steps, f"{moved / len(test):.0%}", f"{right / max(moved, 1):.1%}"


@click.command()
@click.argument("corpus", type=click.Path(exists=True, path_type=Path))
@click.option("--rounds", default=5, show_default=True)
@click.option("--only", multiple=True, type=click.Choice(list(PEERS.values())))
def main(corpus, rounds, only):
    articles = numbered(corpus)
    chosen = {name: module for name, module in PEERS.items() if module in only or not only}
    turns = defaultdict(list)
    for _ in range(rounds):
        for name, module in ({"sorterd": None} | chosen).items():
            turns[name].append(take_turn(module, articles))

    def cells(name, step):
        if step not in turns[name][0][0]:
            return ["", "", ""]
        theirs, ours = ([steps[step] for steps, *_ in turns[who]] for who in (name, "sorterd"))
        ratio = median(one.seconds / other.seconds for one, other in zip(theirs, ours, strict=True))
        peak = max(each.megabytes for each in theirs)
        return [f"{median(each.seconds for each in theirs):.2f}", f"{ratio:.2f}x", f"{peak:.0f}"]

    head = ["", "Learn s", "ratio", "MB", "Sort s", "ratio", "MB", "SVD update s", "ratio"]
    rows = [
        [
            name,
            *cells(name, "learn"),
            *cells(name, "sort"),
            *cells(name, "update")[:2],
            *done[0][1:],
        ]
        for name, done in turns.items()
    ]
    print(table([*head, "Moved", "Right of those"], rows))


if __name__ == "__main__":
    main()
