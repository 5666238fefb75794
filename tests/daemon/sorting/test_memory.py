import mmap
from pathlib import Path

from sorterd.daemon.sorting.memory import Memory
from sorterd.model import storage
from sorterd.model.model import Model
from sorterd.system.memory import resident_bytes
from tests.model.topics import archive, first_choices, knn


def resident_kilobytes(path):
    lines = Path("/proc/self/smaps").read_text().partition(str(path))[2].splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("Rss:"))


def test_a_models_pages_are_given_back_and_return_when_it_is_asked(tmp_path):
    path = tmp_path / "model"
    storage.save(Model.fit(knn(), archive(tax=110, car=110)), path)
    model = storage.load(path)
    assert first_choices(model, "tax") == {"tax"}
    assert resident_kilobytes(path) > 0
    Memory().give_back()
    assert resident_kilobytes(path) == 0
    assert first_choices(model, "tax") == {"tax"}


def test_memory_is_worth_giving_back_only_once_it_has_grown():
    memory = Memory()
    memory.give_back()
    assert not memory.has_grown()
    with mmap.mmap(-1, resident_bytes() // 4) as pages:
        pages.write(bytes(len(pages)))
        assert memory.has_grown()
