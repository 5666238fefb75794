from pathlib import Path

import numpy as np

from sorterd.daemon.memory import give_back_memory


def resident_kilobytes(path):
    lines = Path("/proc/self/smaps").read_text().partition(str(path))[2].splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("Rss:"))


def test_mapped_pages_are_given_back_unless_they_may_have_been_changed(tmp_path):
    for name in ("read", "changed"):
        np.ones(2**20, np.uint8).tofile(tmp_path / name)
    read, changed = (
        np.memmap(tmp_path / "read", mode="r"),
        np.memmap(tmp_path / "changed", mode="c"),
    )
    changed[0] = 7
    assert read.sum() == 2**20
    assert resident_kilobytes(tmp_path / "read") == 1024
    give_back_memory()
    assert resident_kilobytes(tmp_path / "read") == 0
    assert (read.sum(), changed[0]) == (2**20, 7)
