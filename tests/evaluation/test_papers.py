"""The published figures, on the real corpora."""

import json

import pytest

from tests.cli.in_process import json_of, run

FIRST_NEWSGROUPS = (
    "alt.atheism,comp.sys.ibm.pc.hardware,comp.windows.x,misc.forsale,rec.motorcycles,"
    "rec.sport.baseball,sci.electronics,sci.med,talk.politics.mideast,talk.religion.misc"
)
SECOND_NEWSGROUPS = (
    "comp.graphics,comp.os.ms-windows.misc,comp.sys.mac.hardware,rec.autos,rec.sport.hockey,"
    "sci.crypt,sci.space,soc.religion.christian,talk.politics.guns,talk.politics.misc"
)


def bases(out):
    return json.loads((out / "manifest.json").read_text())["bases"]


def test_the_surveys_experiment_gives_its_figures(corpora):
    result = json_of("evaluate", corpora / "reuters21578", "--format=reuters", "--preset=survey")
    assert (result["train_documents"], result["test_documents"]) == (7063, 2742)
    micro = [result["micro"][name] for name in ("break_even", "recall", "precision")]
    assert micro == pytest.approx([0.80, 0.792, 0.818], abs=0.015)
    assert result["top_ten"]["break_even"] == pytest.approx(0.89, abs=0.015)


def test_the_quick_methods_reach_their_published_break_even_on_ninety_categories(corpora):
    lowest = {"rocchio": 0.75, "naive_bayes": 0.71, "knn": 0.80, "cart": 0.79, "svm": 0.885}
    # Break-even needs no threshold, and setting one spares the fit that would find it.
    keys = ["--set", f"classifier={','.join(lowest)}", "--set", "threshold=0.5"]
    results = json_of("evaluate", corpora / "reuters21578", "--format=reuters", *keys)
    found = {each["classifier"]: each["micro"]["break_even"] for each in results["classifiers"]}
    assert all(found[name] >= lowest[name] for name in lowest), found


def test_the_reuters_base_has_the_published_classes_and_size(corpora, tmp_path):
    run("extract-base", corpora / "reuters21578", tmp_path, "--format=reuters")
    [base] = bases(tmp_path)
    assert " ".join(base["classes"]) == "acq crude earn grain interest money-fx ship trade"
    assert len(base["sources"]) == pytest.approx(6643, rel=0.01)
    result = json_of("evaluate", tmp_path, "--format=folders", "--set=classifier=svm", "--folds=3")
    assert result["accuracy"] >= 0.96


def test_the_newsgroup_bases_have_the_published_sizes(corpora, tmp_path):
    groups = ["--group", FIRST_NEWSGROUPS, "--group", SECOND_NEWSGROUPS]
    run("extract-base", corpora / "20news", tmp_path, "--format=newsgroups", *groups)
    assert [len(each["sources"]) for each in bases(tmp_path)] == pytest.approx([9482, 9614], 0.02)
