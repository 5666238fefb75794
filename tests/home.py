"""A user's folders, and the installed `sorterd` program run on them."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

from sorterd.config.file import config_path, load_config

PROGRAM = str(Path(sys.executable).with_name("sorterd"))

TOPICS = {
    "Bills": "invoice payment amount due account electricity meter tariff balance debit kilowatt "
    "supplier statement charge overdue",
    "Recipes": "flour butter oven bake sugar onion garlic simmer saucepan dough whisk teaspoon "
    "pepper roast serve",
    "Travel": "flight airport hotel boarding luggage passport gate departure itinerary terminal "
    "seat ticket ferry journey visa",
    "Garden": "compost seedling prune mulch trellis greenhouse perennial watering spade hedge "
    "bulb weed lawn sow shrub",
    "Music": "violin concert chord melody orchestra rehearsal tempo sonata piano choir "
    "conductor rhythm cello score tuning",
}


def text_about(topic, number=0):
    """A different text for each number."""
    words = random.Random(f"{topic} {number}").choices(TOPICS[topic].split(), k=40)
    return f"{' '.join(words)}\nreference {number}\n"


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def children(pid=None):
    lists = Path(f"/proc/{pid or os.getpid()}/task").glob("*/children")
    return {int(child) for each in lists for child in each.read_text().split()}


def sorterd(*words, status=0, **options):
    done = subprocess.run(
        [PROGRAM, *map(str, words)], capture_output=True, text=True, timeout=300, **options
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stdout + done.stderr
    return done


def json_lines(*words, status=0):
    return [
        json.loads(line) for line in sorterd(*words, "--json", status=status).stdout.splitlines()
    ]


class Home:
    def __init__(self, root, topics=("Bills", "Recipes", "Travel"), each=4):
        self.root, self.archive, self.inbox = root, root / "archive", root / "inbox"
        self.archive.mkdir(parents=True)
        self.inbox.mkdir()
        self._count = 1000
        for topic in topics:
            self.fill(topic, topic, each)

    def fill(self, folder, topic, count):
        (self.archive / folder).mkdir(parents=True, exist_ok=True)
        for _ in range(count):
            self._count += 1
            (self.archive / folder / f"{self._count}.txt").write_text(
                text_about(topic, self._count)
            )

    def drop(self, name, topic=None, text=None):
        """Put a whole file in the inbox at once."""
        self._count += 1
        draft = self.root / "draft"
        draft.write_text(text_about(topic, self._count) if text is None else text)
        return draft.rename(self.inbox / name)

    def init_words(self, *pairs):
        settings = [word for pair in ("settle_seconds=0", *pairs) for word in ("--set", pair)]
        return ["init", str(self.archive), "--inbox", str(self.inbox), *settings]

    def init(self, *pairs):
        return sorterd(*self.init_words(*pairs))

    @property
    def profile(self):
        profiles = load_config(config_path()).profiles.values()
        return next(each for each in profiles if each.settings.archive == str(self.archive))


class Daemon:
    """`sorterd run`, as a context manager that leaves no process behind."""

    def __init__(self, log_file, **options):
        self._log_file = log_file
        with open(log_file, "wb") as log:
            self.process = subprocess.Popen([PROGRAM, "run"], stderr=log, **options)

    @property
    def log(self):
        return self._log_file.read_text()

    def says(self, words, times=1):
        until(lambda: self.log.count(words) >= times or self.process.poll() is not None)
        assert self.log.count(words) >= times, self.log

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        return self.process.wait(60)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        print(self.log)
