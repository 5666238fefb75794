"""A user does as they like with their files, while the sorter sorts, and dies, and starts again."""

import contextlib
import itertools
import os
import shutil
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from hypothesis import HealthCheck, Phase, note, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from sorterd.stores.base import StoreError
from tests.safety.bench import FOLDERS, LONG, Bench, files_below, other_filesystem
from tests.safety.steps import LACKS, Steps, die, filesystem_lacking

PICK = st.integers(0, 50)
NAMES = st.sampled_from(["a.txt", "A.txt", "a (2).txt", "b", "-\udcff\n.txt"])
TOPICS = st.sampled_from([*FOLDERS, "Music"])
STEPS = st.integers(0, 24)
TALLY = Counter()


def document(data):
    """The same for every version and copy of one document. Edits only add lines."""
    return b"\n".join(data.split(b"\n")[:2])


class BenchOfDocuments(Bench):
    """Sidecars and locks are no documents, so the user below keeps track of them apart."""

    def files(self):
        return [path for path in super().files() if path.suffix not in (".xmp", ".swp")]


class User(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.stack = contextlib.ExitStack()

    @initialize(
        across=st.booleans(), lack=st.sampled_from(LACKS), filed=st.lists(TOPICS, max_size=4)
    )
    def start(self, across, lack, filed):
        root = Path(self.stack.enter_context(tempfile.TemporaryDirectory(prefix="sorterd-")))
        inbox = self.stack.enter_context(other_filesystem(root)) if across else None
        self.bench = bench = BenchOfDocuments(root, inbox)
        self.stack.callback(bench.close)
        self.stack.enter_context(filesystem_lacking(lack))
        self.new_folders = (bench.archive / f"Folder {number}" for number in itertools.count())
        self.own = set(map(document, bench.expected))
        self.filings = Counter(self.own)
        """How often the user has put each document somewhere in the archive."""
        self.confirmed = set()
        """Each document that has rightly been a label, with the category that it was one in."""
        self.kept, self.copied = set(), set()
        self.changes = defaultdict(set)
        """What has happened to each document since the last pass."""
        self.in_flight, self.disturbed = set(), set()
        """Those that a dead process may have been moving; those of them that the user touched."""
        self.with_sidecars = set()
        """The documents that have a sidecar with their own text. Only sorterd moves these."""
        self.locked = {}
        """The content of each file that is open in an editor."""
        for topic in filed:
            bench.drop(topic=topic)
        self.back_up()

    def teardown(self):
        with self.stack:
            if hasattr(self, "bench"):
                self.sort()
                TALLY["histories"] += 1

    def pick(self, number, where=None, any_file=False):
        """Mostly files that sorterd has had a hand in."""
        files = [
            path
            for path in self.bench.files()
            if path.is_relative_to(where or "/") and path.name[0] != "." and path.stat().st_size
        ]
        if not any_file:
            files = [
                f
                for f in files
                if f not in self.locked and document(f.read_bytes()) not in self.with_sidecars
            ]
        files.sort(key=lambda path: (document(path.read_bytes()) in self.own, path.read_bytes()))
        return (
            files[number % (len(files) if number > 40 else min(len(files), 4))] if files else None
        )

    def folder(self, number):
        folders = [self.bench.inbox, *sorted(self.bench.archive.iterdir())]
        return folders[number % len(folders)]

    def touch(self, path, *changes):
        which = document(path.read_bytes())
        note(f"  touched {path.parent.name}/{path.name!r}: {which[-14:]}")
        if which in self.in_flight:
            self.disturbed.add(which)
            # An exact copy put where a move was going passes for the move's own, and ends it.
            self.bench.expected[path.read_bytes()] = 1
        # The journal cannot know the inode of a copy that a dead process made.
        self.changes[which].update(changes, ["inode"] if which in self.in_flight else [])
        if self.changes[which] >= {"name or folder", "content", "inode"}:
            # Nothing is left to know it by: it is a new document, which the user has put there.
            self.filings[which] += 1
            self.kept.discard(which)
        return which

    @contextlib.contextmanager
    def destroying(self):
        """If the user removes one half of an interrupted move, the other half must last."""
        before, expected = self.bench.on_disk(), self.bench.expected
        yield
        after = self.bench.on_disk()
        for data, count in (before - after).items():
            expected[data] = max(expected[data] - count, min(after[data], 1))

    @rule(name=NAMES, topic=TOPICS, folder=st.sampled_from([0, 0, 0, 0, 1, 2]))
    def drop(self, name, topic, folder):
        path = self.folder(folder) / name
        if not path.exists():
            self.bench.write(path, data := self.bench.text(topic))
            self.filings[document(data)] += path.parent != self.bench.inbox

    @rule(name=NAMES, topic=TOPICS)
    def drop_with_sidecar(self, name, topic):
        path, sidecar = self.bench.inbox / name, self.bench.inbox / f"{name}.xmp"
        if not self.in_flight and not path.exists():
            self.drop(name, topic, 0)
            sidecar.write_bytes(path.read_bytes())
            self.with_sidecars.add(document(path.read_bytes()))

    @rule(number=PICK)
    def open_or_close_in_an_editor(self, number):
        # An open file is not read, and the audit wants the journal to know every file.
        self.sort_or_recover(self.bench.sorter.locate_all)
        if path := self.pick(number, any_file=True):
            lock = path.with_name(f".{path.name}.swp")
            if self.locked.pop(path, None):
                lock.unlink()
            else:
                lock.write_text("open")
                self.locked[path] = path.read_bytes()

    def is_free_to_change(self, folder):
        """Return whether the user may rename or remove a folder without parting anything."""
        is_in_use = any(path.parent == folder for path in self.locked)
        return (
            folder != self.bench.inbox and not is_in_use and not self.in_flight & self.with_sidecars
        )

    @rule(number=PICK, anew=st.booleans())
    def edit(self, number, anew):
        if path := self.pick(number):
            data = path.read_bytes() + b"one more line\n"
            self.touch(path, "content", *(["inode"] if anew else []))
            with self.destroying():
                if anew:
                    self.bench.write(path.with_name(".draft"), data).replace(path)
                else:
                    self.bench.write(path, data)

    @rule(number=PICK, name=NAMES)
    def rename(self, number, name):
        if (path := self.pick(number)) and not path.with_name(name).exists():
            self.touch(path, "name or folder")
            path.rename(path.with_name(name))

    @rule(number=PICK, folder=PICK, name=NAMES)
    def correct(self, number, folder, name):
        path, target = self.pick(number), self.folder(folder) / name
        if not path or target.exists() or target.parent == path.parent:
            return
        which = document(path.read_bytes())
        was_known = which in self.seen and not self.changes[which] and which not in self.in_flight
        across = path.stat().st_dev != target.parent.stat().st_dev
        self.touch(path, "name or folder", *(["inode"] if across else []))
        shutil.move(path, target)
        self.kept.discard(which)
        if target.parent != self.bench.inbox:
            self.filings[which] += 1
        elif was_known:
            self.kept.add(which)

    @rule(number=PICK, folder=PICK, name=NAMES, dated=st.booleans())
    def copy(self, number, folder, name, dated):
        path, target = self.pick(number), self.folder(folder) / name
        if path and not target.exists():
            which = self.touch(path)
            (shutil.copy2 if dated else shutil.copy)(path, target)
            self.bench.expected[target.read_bytes()] += which not in self.in_flight
            self.copied.add(which)
            self.filings[which] += target.parent != self.bench.inbox

    @rule(number=PICK)
    def delete(self, number):
        if path := self.pick(number):
            self.kept.discard(self.touch(path))
            with self.destroying():
                path.unlink()

    @rule(number=PICK)
    def rename_folder(self, number):
        if self.is_free_to_change(folder := self.folder(number)):
            self.disturbed |= self.in_flight
            for path in folder.iterdir():
                if path.suffix != ".copy":  # Recovery may remove an unfinished copy.
                    self.touch(path, "name or folder")
            folder.rename(next(self.new_folders))

    def is_plain(self, folder):
        """Return whether a program may copy a folder: no lock or sidecar is involved."""
        has_sidecars = any(path.suffix == ".xmp" for path in folder.iterdir())
        return self.is_free_to_change(folder) and not has_sidecars

    def copy_by_program(self, path, target):
        """Unlike the user's own copy, this files nothing."""
        shutil.copy2(path, target)
        self.bench.expected[target.read_bytes()] += 1
        self.copied.add(document(target.read_bytes()))

    @rule(number=PICK, pass_between=st.booleans())
    def rename_folder_by_copy_and_delete(self, number, pass_between):
        self.sort()
        if self.is_plain(folder := self.folder(number)):
            (twin := next(self.new_folders)).mkdir()
            for path in folder.iterdir():
                self.copy_by_program(path, twin / path.name)
                which = document(path.read_bytes())
                self.filings[which] += bool(self.filings[which])  # A label's copy is one too.
            if pass_between:
                self.sort()
            with self.destroying():
                shutil.rmtree(folder)
            self.sort()
            TALLY["folders copied"] += 1

    @rule()
    def back_up(self):
        self.sort()
        folders = [path for path in sorted(self.bench.archive.iterdir()) if self.is_plain(path)]
        paths = [path for folder in folders for path in folder.iterdir()]
        self.backup = {p: (p.read_bytes(), p.stat(), self.bench.state_of(p)) for p in paths}

    @rule()
    def restore_over_the_archive(self):
        """What has left its place since the backup is there again, as a new file."""
        self.sort()
        for path, (data, found, state) in self.backup.items():
            if not path.exists() and document(data) not in self.with_sidecars:
                path.parent.mkdir(exist_ok=True)
                os.utime(self.bench.write(path, data), ns=(found.st_atime_ns, found.st_mtime_ns))
                self.copied.add(document(data))
                is_confirmed = (document(data), path.parent.name) in self.confirmed
                self.filings[document(data)] += state == "label" or is_confirmed
                TALLY["restored"] += 1
        self.sort()

    @rule(number=PICK, tail=st.sampled_from([".bak", ".sync-conflict-1.txt"]))
    def leave_a_conflict_copy(self, number, tail):
        self.sort()
        path = self.pick(number, self.bench.archive)
        target = path and path.with_name(path.name + tail)
        if path and self.bench.state_of(path) == "guess" and not target.exists():
            self.copy_by_program(path, target)
            self.sort()

    @rule(wrong=PICK)
    def slip_and_mend(self, wrong):
        """File one of three like documents in the wrong folder, and after a pass in a new one."""
        self.sort()
        if not self.is_plain(folder := self.folder(wrong)):
            return
        right = next(self.new_folders)
        words = " ".join(f"{right.name[7:]}{letter}topic" for letter in "abcdefgh").encode()
        texts = [b"%s %s\n%d\n" % (words, words, number) for number in range(3)]
        names = [f"{right.name} {letter}" for letter in "abc"]
        for name, text in zip(names, texts, strict=True):
            self.bench.write(self.bench.inbox / name, text)
        self.filings[document(texts[0])] += 1
        slip = shutil.move(self.bench.inbox / names[0], folder)
        self.sort()
        TALLY["slips followed"] += (folder / names[1]).exists()
        right.mkdir()
        shutil.move(slip, right)
        self.sort()
        assert not {path.read_bytes() for path in folder.iterdir()} & set(texts), "a slip spread"

    @rule(number=PICK)
    def remove_folder(self, number):
        folder = self.folder(number)
        if self.is_free_to_change(folder) and len(os.listdir(self.bench.archive)) > 2:
            self.with_sidecars -= {document(path.read_bytes()) for path in folder.iterdir()}
            self.disturbed |= self.in_flight
            with self.destroying():
                shutil.rmtree(folder)

    @rule(number=PICK, step=st.none() | STEPS)
    def undo(self, number, step):
        self.sort_or_recover(self.bench.sorter.locate_all)
        if path := self.pick(number, self.bench.archive, any_file=True):
            which = document(path.read_bytes())
            with self.dying_at(step, {which}):
                if self.bench.undo(path).action == "moved":
                    self.kept.add(which)

    @rule(step=STEPS, name=NAMES, topic=TOPICS)
    def die_while_sorting(self, step, name, topic):
        self.drop(name, topic, 0)
        waiting = {document(p.read_bytes()) for p in self.bench.inbox.iterdir()}
        with self.dying_at(step, waiting), contextlib.suppress(StoreError):
            self.bench.sort()

    @contextlib.contextmanager
    def dying_at(self, step, documents):
        with Steps(10**6 if step is None else step, die) as steps:
            yield
        if steps.struck:
            TALLY["deaths"] += 1
            self.in_flight |= documents
            self.bench.close()

    @rule()
    def restart(self):
        self.bench.close()

    @rule()
    def sort(self):
        self.sort_or_recover(self.sort_twice)

    def sort_twice(self):
        self.bench.sort()
        files, states = self.bench.files(), self.states()
        assert {result.action for result in self.bench.sort().values()} <= {"held", "waiting"}
        assert self.bench.files() == files, "a second pass moved something"
        assert self.states() == states, "a second pass changed its mind"

    def states(self):
        return [(*item[:3], item.state) for item in self.bench.sorter.journal.items.present()]

    def sort_or_recover(self, work):
        bench = self.bench
        if not any(
            path.stat().st_size and path.name[0] != "."
            for path in bench.files()
            if path.is_relative_to(bench.archive)
        ):
            # An archive that is suddenly empty stops the sorter, until something is filed.
            path = bench.write(self.folder(1) / "again.txt", bench.text("Bills"))
            self.filings[document(path.read_bytes())] += 1
        work()
        doubled = [data for data in bench.on_disk() if document(data) in self.disturbed]
        bench.audit(may_be_doubled=[*doubled, b""] if self.disturbed else ())
        self.check_sidecars()
        self.copied |= self.disturbed
        self.changes.clear()
        self.in_flight, self.disturbed = set(), set()

        items = bench.sorter.journal.items.present()
        held = {item: document(Path(bench.sorter.location_of(item)).read_bytes()) for item in items}
        self.seen = set(held.values())
        labels = Counter(which for item, which in held.items() if item.state == "label" and which)
        surplus = [(*i[:3], w[-14:]) for i, w in held.items() if w in labels - self.filings]
        assert not surplus, "a guess is among the labels"
        self.confirmed |= {(w, item.category) for item, w in held.items() if item.state == "label"}
        staying = {which for item, which in held.items() if item.state == "kept"}
        assert self.kept - self.copied <= staying, "an undone item did not stay"

    def check_sidecars(self):
        files = files_below(self.bench.archive, self.bench.inbox)
        for which in self.with_sidecars:
            file, sidecar = (path for path in files if document(path.read_bytes()) == which)
            assert sidecar == file.with_name(f"{file.name}.xmp"), "a sidecar was parted"
            TALLY["sidecars filed"] += file.parent != self.bench.inbox

    @invariant()
    def open_files_stay(self):
        assert {path: path.read_bytes() for path in self.locked} == self.locked
        TALLY["locks"] += len(self.locked)

    @invariant()
    def no_bytes_are_lost(self):
        TALLY["actions"] += 1
        assert not self.bench.expected - self.bench.on_disk()


def test_whatever_the_user_does_and_wherever_the_process_dies():
    size = {"max_examples": 500 if LONG else 30, "stateful_step_count": 40 if LONG else 25}
    # Not shrunk: every try writes real files, and a history is short enough to read as it is.
    chosen = settings(**size, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
    run_state_machine_as_test(User, settings=chosen)
    print(dict(TALLY))
    assert all(
        TALLY[what]
        for what in (
            "deaths",
            "sidecars filed",
            "locks",
            "folders copied",
            "restored",
            "slips followed",
        )
    )
