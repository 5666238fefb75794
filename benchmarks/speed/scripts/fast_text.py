"""fastText, trained for 25 epochs."""

import os
import re

import fasttext

from benchmarks.speed.scripts.frame import main


def line_of(text):
    return " ".join(re.findall(r"\w+", text.lower()))


def learn(texts, labels, state):
    lines = (
        f"__label__{label} {line_of(text)}\n" for text, label in zip(texts, labels, strict=True)
    )
    shuffled = sorted(lines, key=hash)
    (state / "lines").write_text("".join(shuffled))
    threads = len(os.sched_getaffinity(0))
    model = fasttext.train_supervised(
        str(state / "lines"), epoch=25, lr=0.5, thread=threads, verbose=0
    )
    model.save_model(str(state / "model"))


def predict(texts, state):
    labels, _ = fasttext.load_model(str(state / "model")).predict([line_of(t) for t in texts])
    return [best.removeprefix("__label__") for (best,) in labels]


main(learn, predict)
