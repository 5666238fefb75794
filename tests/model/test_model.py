from dataclasses import dataclass
from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from sorterd.documents import Document
from sorterd.errors import UsageError
from sorterd.model.classifiers import METHODS
from sorterd.model.classifiers.knn import NearestNeighbours
from sorterd.model.model import Model
from sorterd.model.settings import ModelSettings, Weighting
from tests.model.topics import Watched, about, archive, first_choices, knn

SPACES = pytest.mark.parametrize("lsi", [True, False])
SIZES = pytest.mark.parametrize("size", [3, 150])


@SPACES
@pytest.mark.parametrize("weighting", get_args(Weighting))
def test_every_weighting_sorts_three_folders_of_three(weighting, lsi):
    model = Model.fit(knn(weighting=weighting, lsi=lsi), archive(tax=3, car=3, pet=3))
    assert model.categories == ("car", "pet", "tax")
    assert first_choices(model, "pet") == {"pet"}


def test_a_folder_of_five_holds_its_own_beside_one_of_five_hundred():
    model = Model.fit(knn(), archive(common=60, tax=500, pet=5))
    assert first_choices(model, "pet", common=60) == {"pet"}
    assert first_choices(model, "tax", common=60) == {"tax"}


@pytest.mark.parametrize("copies", [1, 3])
def test_one_folder_of_identical_documents_is_recognised(copies):
    bill = Document("gas bill", labels=("bills",))
    model = Model.fit(knn(), dict.fromkeys(range(copies), bill))
    assert model.rank([bill])[0].scores == [("bills", 1.0)]


def test_an_empty_model_ranks_nothing_and_then_learns():
    model = Model.fit(knn(language="auto"), {})
    assert model.rank([about("tax", 0)])[0].scores == []
    model.learn({1: Document("she was walking to the shops with her dog", labels=("pet",))})
    model.learn({2: Document("it is the bill for the gas that we used", labels=("gas",))})
    assert model.rank([Document("walked")])[0].scores[0] == ("pet", 1.0)
    assert model.rank([]) == []


def test_documents_without_words_make_a_model_that_knows_nothing():
    model = Model.fit(knn(), {key: Document("the", labels=("a",)) for key in range(700)})
    assert model.scores([Document("the bill")]).tolist() == [[0]]


def test_fitting_reads_each_document_once():
    documents = Watched(archive(tax=300, car=300))
    assert Model.fit(knn(), documents).ids == documents.read == list(range(600))


@SIZES
def test_unknown_words_score_nothing_and_ranking_changes_nothing(size):
    model = Model.fit(knn(), archive(tax=size, car=size))
    terms = len(model.vocabulary)
    assert not model.scores([Document("zebra quartz"), Document()]).any()
    assert len(model.vocabulary) == terms


def test_words_in_one_document_are_dropped_once_the_archive_is_not_small():
    lone = {999: Document("zebra", labels=("tax",))}
    assert Model.fit(knn(), archive(tax=5) | lone).scores([Document("zebra")]).any()
    assert not Model.fit(knn(), archive(tax=60) | lone).scores([Document("zebra")]).any()


def test_name_and_kind_place_a_file_without_text_but_kind_alone_no_text():
    files = [
        Document(name="IMG_1.jpg", kind="jpeg", labels=("photos",)),
        Document("gas bill", name="a.pdf", kind="pdf", labels=("bills",)),
        Document("rules", name="boiler_manual.pdf", kind="pdf", labels=("manuals",)),
    ]
    model = Model.fit(knn(), dict(enumerate(files)))
    photo, manual, stranger = model.rank(
        [
            Document(name="DSC77.jpg", kind="jpeg"),
            Document(name="Manual.zip", kind="zip"),
            Document("zebra", name="b.pdf", kind="pdf"),
        ]
    )
    assert (photo.scores[0][0], manual.scores[0][0]) == ("photos", "manuals")
    assert stranger.signals[0] == 0


@SIZES
def test_a_correction_removes_the_old_label(size):
    documents = archive(tax=size, car=size) | {999: replace(about("pet", 1), labels=("wrong",))}
    model = Model.fit(knn(), documents)
    model.learn({999: about("pet", 1)})
    assert set(model.categories) == {"tax", "car", "pet"}
    assert model.rank([about("pet", 1)])[0].scores[0][0] == "pet"


@SIZES
def test_arrivals_are_folded_in_but_do_not_vote(size):
    model = Model.fit(knn(), archive(tax=size, car=size))
    model.learn({key: about("tax", key, labelled=False) for key in range(1000, 1040)})
    assert len(model.coordinates) == 2 * size + 40
    assert model.scores([about("tax", 1000)]).sum() == pytest.approx(1)
    assert first_choices(model, "tax") == {"tax"}


@SPACES
@SIZES
@pytest.mark.parametrize("common", [0, 10])
def test_a_new_folder_of_new_words_is_learned_without_retraining(size, lsi, common):
    model = Model.fit(knn(lsi=lsi, dimensions=50), archive(tax=size, car=size))
    for key in range(1000, 1003):
        model.rank([about("tax", 0)])
        model.learn({key: about("pet", key, common=common)})
    assert first_choices(model, "pet", common=common) == {"pet"}
    assert first_choices(model, "car") == {"car"}


@SIZES
def test_forgetting_removes_the_category_and_its_words(size):
    pets = archive(start=1000, pet=3)
    model = Model.fit(knn(), archive(tax=size, car=size) | pets)
    assert first_choices(model, "pet") == {"pet"}
    model.forget([*pets, 12345])
    assert model.categories == ("car", "tax")
    model.drop_unused_terms()
    assert not any(term.startswith("pet") for term in model.vocabulary.spellings())
    assert first_choices(model, "tax") == {"tax"}


def test_added_labels_extend_the_classifier_once_and_changed_ones_refit_it(monkeypatch):
    extended = []

    def extend(self, vectors, labels, known):
        extended.append((known, len(labels)))
        self.fit(vectors, labels)

    monkeypatch.setattr(NearestNeighbours, "extend", extend)
    model = Model.fit(knn(), archive(tax=150, car=150))
    for keys in ([], [1000, 1001], [0]):
        for key in keys:
            model.learn({key: about("car", key)})
        model.rank([about("tax", 0)])
    assert extended == [(300, 302)]


LARGE = archive(tax=110, car=110)
LARGE_MODEL = Model.fit(knn(dimensions=10), LARGE)
KEYS = st.integers(217, 223)
STEPS = st.tuples(KEYS, st.sampled_from(["tax", "pet", "gas", "arrive", "forget", "rank"]))


@given(st.booleans(), st.lists(STEPS, max_size=12))
def test_the_model_holds_the_last_word_on_each_id(large, steps):
    model = LARGE_MODEL.copy() if large else Model.fit(knn(), {})
    expected = {key: set(each.labels) for key, each in LARGE.items() if large}
    for key, step in steps:
        if step == "forget":
            model.forget([key])
            expected.pop(key, None)
        elif step == "rank":
            assert np.isfinite(model.scores([about("pet", key)])).all()
        else:
            model.learn({key: about(step, key, labelled=step != "arrive")})
            expected[key] = {step} - {"arrive"}
    names = np.array(model.categories)
    held = zip(model.ids, model.rows.labels, strict=True)
    assert {key: set(names[labels]) for key, labels in held} == expected
    assert set(names) == set().union(*expected.values())
    assert len(model.coordinates) == len(expected)
    assert LARGE_MODEL.ids == list(LARGE)


def test_a_classifier_is_refused_a_space_that_it_cannot_use(monkeypatch):
    monkeypatch.setitem(METHODS, "knn", METHODS["knn"]._replace(spaces=("counts",)))
    assert knn().space == knn(lsi=False).space == "counts"
    with pytest.raises(UsageError, match="knn cannot work on LSI"):
        knn(lsi=True)


def test_a_model_keeps_none_of_a_profiles_other_keys():
    @dataclass(frozen=True, kw_only=True)
    class Profile(ModelSettings):
        password: str = "secret"

    assert Model.fit(Profile(dimensions=7), {}).settings == ModelSettings(dimensions=7)
