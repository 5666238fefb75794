"""What each way of keeping an LSI up to date costs and scores as a corpus grows.

    python benchmarks/lsi_growth.py $SORTERD_CORPORA/20news-bydate

The LSI is computed from the first training articles. The rest arrive in batches, and each method
takes every batch into its own copy. Costs are CPU time, as a share of recomputing's in the same
run. Accuracy is kNN's, on the test articles of the groups that have arrived.
"""

import time
from collections import defaultdict
from pathlib import Path
from random import Random

import click
import numpy as np
from threadpoolctl import threadpool_limits

from sorterd.corpora.newsgroups import read_newsgroups
from sorterd.evaluation.splits import given_split
from sorterd.evaluation.tables import table
from sorterd.model.features.embeddings import Embedder
from sorterd.model.features.space import Features
from sorterd.model.held_out import evaluate
from sorterd.model.model import Model
from sorterd.model.settings import ModelSettings

METHODS = ("fold_documents", "fold_words", "update", "recompute")
SETTINGS = ModelSettings(classifier="knn", language="english")
CHECKPOINTS = 4


def arrival_orders(articles):
    mixed = Random(0).sample(articles, len(articles))
    groups = sorted({article.labels for article in articles})
    Random(0).shuffle(groups)
    return {
        "Every group from the start": mixed,
        "One group after another": sorted(mixed, key=lambda article: groups.index(article.labels)),
    }


def taken_in(features, rows, method, batch_size):
    """The features with the newest batch in, and the CPU seconds until all rows have a place.

    Folding in documents leaves the basis alone, so only the new ones need to be projected.
    """
    started = time.process_time()
    features = features.maintained(rows, method)
    features.coordinates(rows.counts[-batch_size:] if method == "fold_documents" else rows.counts)
    return features, time.process_time() - started


def grow(train, test, start, batch):
    """A row for each checkpoint: each method's accuracy there, and its cost since the last."""
    # Counting words costs every method the same. Each still selects and weighs from its own rows.
    whole = Model.fit(SETTINGS, dict(enumerate(train)))
    order = np.arange(len(train))
    features = dict.fromkeys(METHODS, Features.fit(SETTINGS, whole.rows.only(order < start)))
    sizes = [*range(start + batch, len(train), batch), len(train)]
    checkpoints = {part[-1] for part in np.array_split(sizes, min(CHECKPOINTS, len(sizes)))}
    seconds = defaultdict(float)
    for before, size in zip([start, *sizes], sizes, strict=False):
        rows = whole.rows.only(order < size)
        for method in METHODS:
            features[method], cost = taken_in(features[method], rows, method, size - before)
            seconds[method] += cost
        if size in checkpoints:
            asked = dict(enumerate(each for each in test if each.labels[0] in rows.categories))
            cells = [f"{size:,}", str(len(rows.categories))]
            for method in METHODS:
                model = Model(whole.vocabulary, rows, features[method])
                accuracy = evaluate(model, asked, Embedder(None)).accuracy
                cells.append(f"{100 * accuracy:.1f} ({seconds[method] / seconds['recompute']:.3f})")
            yield cells
            seconds.clear()


@click.command(help=__doc__)
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--start", type=click.IntRange(1), default=2000, show_default=True)
@click.option("--batch", type=click.IntRange(1), default=500, show_default=True)
def main(corpus, start, batch):
    train, test = given_split(read_newsgroups(corpus))
    if start >= len(train):
        raise click.UsageError(f"--start must be below {len(train):,}, the training set's size.")
    # Idle BLAS threads spin, which would count as CPU time.
    with threadpool_limits(1):
        for title, ordered in arrival_orders(train).items():
            rows = list(grow(ordered, test, start, batch))
            click.echo(
                f"{title}: accuracy (cost)\n{table(['Articles', 'Groups', *METHODS], rows)}\n"
            )


if __name__ == "__main__":
    main()
