import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from scipy import sparse

from sorterd.documents import Document
from sorterd.model import storage
from sorterd.model.classifiers.blend import Blend, linear, regression, ridge
from sorterd.model.classifiers.blend.tuning import toeplitz
from sorterd.model.model import Model
from sorterd.model.retraining import retrain
from sorterd.model.settings import ModelSettings
from sorterd.model.text.fields import Field
from tests.model.topics import about, archive, first_choices

SETTINGS = ModelSettings(language="english", dimensions=8)
HOUR = 3600.0


@pytest.fixture
def narrow(monkeypatch):
    """A window that most of a test's archive is too old for."""
    monkeypatch.setattr(regression, "WINDOW", 60)
    monkeypatch.setattr(regression, "_SLACK", 20)


def dated(topics, count, start=0):
    chance = random.Random(start)
    keys = range(start, start + count)
    return {key: replace(about(chance.choice(topics), key), date=key * HOUR) for key in keys}


def first_choice(model, document):
    return model.rank([document])[0].scores[0][0]


def test_it_is_the_default():
    assert isinstance(Model.fit(ModelSettings(), archive(tax=3)).classifier(), Blend)


def test_a_flag_on_a_tenth_of_the_documents_does_not_change_the_tuning():
    documents = dated(["tax", "car", "pet"], 100)
    plain = Model.fit(SETTINGS, documents).classifier().tuning
    for key in list(documents)[::10]:
        documents[key] = replace(documents[key], labels=(*documents[key].labels, "Flagged"))
    flagged = Model.fit(SETTINGS, documents).classifier().tuning
    assert flagged.size_power == plain.size_power > 0
    assert flagged.fields == pytest.approx(plain.fields)


def test_an_archive_in_which_no_label_stands_alone_is_tuned_on_all_its_labels():
    documents = {
        key: replace(each, labels=(*each.labels, f"Backup/{each.labels[0]}"))
        for key, each in dated(["tax", "car"], 100).items()
    }
    assert first_choices(Model.fit(SETTINGS, documents), "tax") <= {"tax", "Backup/tax"}


def test_the_two_solvers_together_give_the_exact_ridge_regression(narrow, monkeypatch):
    monkeypatch.setattr(ridge, "_TOLERANCE", 1e-4)
    model = Model.fit(SETTINGS, dated(["tax", "car", "pet"], 220))
    blend = model.classifier()
    weights, vectors = blend.tuning, blend._regression.vectors(model.rows).toarray()
    assert weights.recency.all()
    kernel = vectors @ vectors.T
    kernel[-60:, -60:] *= toeplitz(weights.time_kernel(60))
    kernel += np.diag([weights.older_penalty] * 160 + [weights.recent_penalty] * 60)
    duals = np.linalg.solve(kernel, model.rows.labels)
    duals[-60:] *= weights.time_kernel(61)[:0:-1, None]
    queries = blend._regression.vectors(model.read([about("tax", -1), about("pet", -2)]))
    expected = queries[:, : vectors.shape[1]] @ (vectors.T @ duals)
    expected *= weights.size_correction(model.rows.sizes)
    assert blend._regression.scores(queries) == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize(
    "envelope",
    [
        lambda name: {"sender": f"post@{name}.example"},
        lambda name: {"recipients": (f"{name}@home.example",)},
        lambda name: {"mailing_list": f"{name}.lists.example"},
        lambda name: {"thread": f"1@{name}.example"},
        lambda name: {"subject": name},
        lambda name: {"name": f"{name}.txt"},
    ],
    ids=["sender", "recipient", "list", "thread", "subject", "name"],
)
def test_any_one_field_can_decide(envelope):
    def letter(name, number):
        return replace(about("any", number), labels=(name,), **envelope(name))

    model = Model.fit(SETTINGS, {n: letter(["bank", "club"][n % 2], n) for n in range(40)})
    for name in ("bank", "club"):
        assert {first_choice(model, letter(name, -n)) for n in range(1, 6)} == {name}


def test_a_field_weighs_more_in_an_archive_where_it_tells_the_folder():
    def sender_weight(telling):
        chance = random.Random(0)
        documents = {}
        for key in range(300):
            sender = chance.randrange(90)
            folder = "abc"[sender % 3] if telling else chance.choice("abc")
            text = about("any", key).text + ("" if telling else f" {folder}{key % 20}")
            documents[key] = Document(text, sender=f"{sender}@x", labels=(folder,))
        return Model.fit(SETTINGS, documents).classifier().tuning.fields[Field.SENDER]

    assert sender_weight(telling=True) > 1.5 * sender_weight(telling=False)


def test_a_topic_goes_where_it_has_gone_lately():
    documents = dated(["tax", "car"], 300)
    for key, each in documents.items():
        if each.labels == ("tax",):
            documents[key] = replace(each, labels=("old" if key < 190 else "new",))
    assert first_choices(Model.fit(SETTINGS, documents), "tax") == {"new"}


def test_learning_never_fits_again(narrow, monkeypatch, tmp_path):
    documents = archive(tax=110, car=110, gas=40)
    storage.save(Model.fit(SETTINGS, documents), tmp_path / "model")
    monkeypatch.setattr(Blend, "fit", lambda *_: pytest.fail("it was fitted again"))
    model = storage.load(tmp_path / "model")
    model.learn(archive(start=1000, pet=3))
    assert first_choices(model, "pet") == {"pet"}
    model.learn({key: replace(documents[key], labels=("fuel",)) for key in range(220, 260)})
    assert first_choices(model, "gas") == {"fuel"}
    model.learn(archive(start=2000, tax=90))
    assert [first_choices(model, topic) for topic in ("pet", "car")] == [{"pet"}, {"car"}]
    assert model.out_of_fold


def test_a_deleted_document_leaves_no_share_and_no_words(narrow):
    secret = Document("zebra quartz", date=-HOUR, labels=("car",))
    documents = dated(["tax", "car"], 260)
    previous = Model.fit(SETTINGS, documents | {999: secret})
    assert previous.scores([secret]).max() > 0.2
    trials, before = previous.out_of_fold, previous.scores([about("tax", -1)])
    forgetful = previous.copy()
    forgetful.forget([999])
    assert forgetful.scores([secret]).max() < 1e-3
    made = retrain(SETTINGS, documents, previous)
    assert (made.method, made.model.out_of_fold) == ("update", trials)
    assert "zebra" not in made.model.vocabulary.spellings()
    assert made.model.scores([about("tax", -1)]) == pytest.approx(before, abs=0.02)


def test_it_goes_on_when_the_whole_window_is_deleted(narrow):
    model = Model.fit(SETTINGS, dated(["tax", "car"], 300))
    model.classifier()
    model.forget(range(240, 300))
    assert first_choices(model, "tax") == {"tax"}
    model.learn(dated(["pet"], 3, start=400))
    assert first_choices(model, "pet") == {"pet"}


def test_the_scores_do_not_depend_on_how_many_terms_have_weights(narrow, monkeypatch):
    def scores():
        model = Model.fit(SETTINGS, documents := archive(tax=110, car=110))
        model.classifier()
        model.learn(archive(start=1000, pet=30))
        model.forget(list(documents)[::20])
        return model.scores([about("tax", -1), about("pet", -1)])

    expected = scores()
    monkeypatch.setattr(linear, "LEAST_WEIGHTS", 0)
    assert scores() == pytest.approx(expected, abs=1e-4)


def test_the_weights_do_not_grow_as_terms_times_folders(monkeypatch):
    monkeypatch.setattr(linear, "LEAST_WEIGHTS", 0)
    vectors = sparse.random_array((50, 4000), density=0.02, format="csr", dtype=np.float32, rng=0)
    duals = np.random.default_rng(0).standard_normal((50, 40), np.float32)
    model = linear.Linear.of(vectors, duals)
    assert 0 < model.weights.size <= vectors.nnz
    assert model.scores(vectors, 40) == pytest.approx((vectors @ vectors.T) @ duals, abs=0.05)


STEPS = st.tuples(st.integers(0, 230), st.sampled_from(["tax", "pet", "arrive", "forget", "purge"]))


@settings(max_examples=15)
@given(st.lists(st.lists(STEPS, min_size=1, max_size=12), max_size=4))
def test_every_label_is_held_exactly_once(passes):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(regression, "WINDOW", 20)
        patch.setattr(regression, "_SLACK", 4)
        patch.setattr("sorterd.model.classifiers.blend.tuning._STEPS", 0)
        model = Model.fit(SETTINGS, dated(["tax", "car"], 225))
        model.classifier()
        for steps in passes:
            for key, step in steps:
                if step == "forget":
                    model.forget([key])
                elif step == "purge":
                    model.drop_unused_terms()
                else:
                    model.learn({key: about(step, key, labelled=step != "arrive")})
            blend, rows = model.classifier(), model.rows
            held = [*blend._regression._older_versions, *blend._regression._window.label_versions]
            assert sorted(held) == sorted(rows.label_versions[rows.labelled])
            assert first_choices(model, "car") == {"car"}
