from itertools import chain

from sorterd.sorter import batches
from sorterd.sorter.batches import in_batches

PARTS = [list(range(start, start + 500)) for start in range(0, 7000, 500)]


def sizes(is_next_ready):
    made = list(in_batches(iter([[], *PARTS, []]), is_next_ready))
    assert list(chain(*made)) == list(chain(*PARTS))
    return [len(batch) for batch in made]


def test_batches_grow_while_they_are_quick(monkeypatch):
    monkeypatch.setattr(batches, "_QUICK_SECONDS", 3600)
    assert sizes(lambda: True) == [256, 512, 1024, 2048, 2048, 1112]


def test_slow_batches_stay_small(monkeypatch):
    monkeypatch.setattr(batches, "_QUICK_SECONDS", 0)
    assert max(sizes(lambda: True)) == 256


def test_what_is_in_hand_does_not_wait_for_more():
    assert max(sizes(lambda: False)) <= 500
