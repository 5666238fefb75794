import gc
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from msgspec import msgpack

from sorterd.documents import Document
from sorterd.errors import ModelError
from sorterd.model import serialisation, storage
from sorterd.model.model import Model
from sorterd.model.storage import load, save
from sorterd.system.files import draft_of
from tests.model.topics import about, archive, first_choices, knn


@pytest.fixture
def path(tmp_path):
    model = Model.fit(knn(dimensions=10), archive(tax=110, car=110))
    model.revision, model.owner = 7, "journal"
    save(model, tmp_path / "model")
    return tmp_path / "model"


@pytest.mark.parametrize("size", [0, 3, 150])
@pytest.mark.parametrize("lsi", [True, False])
def test_a_loaded_model_scores_as_before_and_goes_on_learning(tmp_path, size, lsi):
    model = Model.fit(knn(lsi=lsi), archive(tax=size, car=size))
    save(model, tmp_path / "model")
    loaded, queries = load(tmp_path / "model"), [about("tax", -1), about("car", -1)]
    assert loaded.scores(queries) == pytest.approx(model.scores(queries))
    loaded.learn(archive(start=1000, pet=3))
    save(loaded, tmp_path / "model")
    assert first_choices(load(tmp_path / "model"), "pet") == {"pet"}


def test_saved_coordinates_follow_what_is_learned_and_forgotten(tmp_path, monkeypatch):
    monkeypatch.setattr("sorterd.model.model._QUICK_TO_FOLD_IN", 0)
    save(Model.fit(knn(dimensions=10), archive(tax=110, car=110)), tmp_path / "model")
    model = load(tmp_path / "model")
    model.forget(model.ids[3:6])
    model.learn({model.ids[0]: about("car", -1), 1000: about("tax", -2)})
    expected = model.features.coordinates(model.rows.counts)
    assert model.coordinates == pytest.approx(expected, abs=1e-3)


def test_the_file_is_private_and_mapped_and_keeps_the_bookmarks(path):
    model = load(path)
    assert path.stat().st_mode & 0o777 == 0o600
    assert str(path) in Path("/proc/self/maps").read_text()
    assert model.features.lsi.basis.flags.aligned
    assert not model.features.lsi.basis.flags.writeable
    assert (model.revision, model.owner) == (7, "journal")


def test_a_model_that_is_dropped_lets_go_of_its_file_without_the_collector(path):
    gc.collect()
    gc.disable()
    try:
        load(path)
        assert str(path) not in Path("/proc/self/maps").read_text()
    finally:
        gc.enable()


def test_a_loaded_model_outlives_the_replacement_of_its_file(path):
    model = load(path)
    save(Model.fit(knn(), {}), path)
    assert first_choices(model, "tax") == {"tax"}


def test_a_failed_save_leaves_the_old_model_and_no_litter(path, monkeypatch):
    def disk_full(_descriptor):
        raise OSError("No space left on device")

    draft_of(path).write_text("left by a save that was killed")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError, match="No space"):
        save(Model.fit(knn(), {}), path)
    assert list(path.parent.iterdir()) == [path]
    assert load(path).revision == 7


def test_forgotten_words_are_not_in_the_file(path):
    model = load(path)
    model.forget(range(110))
    save(model, path)
    assert b"car1" in path.read_bytes()
    assert b"tax1" not in path.read_bytes()


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:5000] + bytes([data[5000] ^ 1]) + data[5001:],
        lambda data: b"not a model\n" * 50,
    ],
)
def test_a_damaged_file_is_refused(path, damage):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ModelError, match="is damaged"):
        load(path)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ModelError, match="gone does not exist"):
        load(tmp_path / "gone")


@pytest.mark.parametrize("mode", [0o620, 0o602])
def test_a_file_that_others_can_write_is_refused(path, mode):
    path.chmod(mode)
    with pytest.raises(ModelError, match="written by other users"):
        load(path)


def test_another_users_file_is_refused(path, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: path.stat().st_uid + 1)
    with pytest.raises(ModelError, match="another user"):
        load(path)


def test_another_format_is_refused(path, monkeypatch):
    monkeypatch.setattr(storage, "FORMAT", 999)
    with pytest.raises(ModelError, match="reads format 999"):
        load(path)


@pytest.mark.parametrize(
    "description",
    [
        ["subprocess:Popen"],
        ["sorterd.model.storage:Path"],
        ["sorterd.model.storage:save"],
        ["array", 0, "|O", [1]],
        ["list"],
    ],
)
def test_a_file_with_a_right_checksum_can_make_nothing_but_a_model(path, monkeypatch, description):
    model = load(path)
    monkeypatch.setattr(storage, "encode", lambda _: (msgpack.encode(description), [np.zeros(1)]))
    save(model, path)
    with pytest.raises(ModelError, match="does not hold a model"):
        load(path)


def test_a_pickle_is_never_unpickled(path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (path.with_name("ran"),)

    path.write_bytes(pickle.dumps(Trap()).ljust(1000))
    with pytest.raises(ModelError, match="is damaged"):
        load(path)
    assert not path.with_name("ran").exists()


def test_an_object_of_another_library_is_refused_when_it_is_saved():
    with pytest.raises(TypeError, match="no part of a model"):
        serialisation.encode([Path("x")])


def test_a_folder_name_that_is_not_unicode_survives(tmp_path):
    name = os.fsdecode(b"B\xfcro")
    save(Model.fit(knn(), {1: Document("desk chair", labels=(name,))}), tmp_path / "model")
    assert load(tmp_path / "model").categories == (name,)


def test_loading_and_ranking_import_no_slow_library(path):
    script = f"""
import pathlib, sys
from sorterd.documents import Document
from sorterd.model.storage import load
print(load(pathlib.Path({str(path)!r})).rank([Document("tax1 tax2")])[0].scores[0][0])
print({{"sklearn", "nltk", "joblib"}} & sys.modules.keys())
"""
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert printed.stdout.split() == ["tax", "set()"]
