"""gensim: log-entropy weights, 200 dimensions of LSI, and a vote of the 30 nearest."""

import pickle
import time
from collections import Counter

from gensim.corpora import Dictionary
from gensim.models import LogEntropyModel, LsiModel
from gensim.parsing.preprocessing import STOPWORDS
from gensim.similarities import MatrixSimilarity
from gensim.utils import simple_preprocess

from benchmarks.speed.scripts.frame import main


def words_of(texts):
    return [[word for word in simple_preprocess(text) if word not in STOPWORDS] for text in texts]


def learn(texts, labels, state):
    documents = words_of(texts)
    words = Dictionary(documents)
    words.filter_extremes(no_below=2, no_above=1, keep_n=None)
    counts = [words.doc2bow(document) for document in documents]
    weights = LogEntropyModel(counts)
    weighted = list(weights[counts])
    lsi = LsiModel(weighted, num_topics=200, id2word=words, random_seed=0)
    index = MatrixSimilarity(lsi[weighted], num_best=30, num_features=200)
    (state / "model").write_bytes(pickle.dumps((words, weights, lsi, index, labels)))


def predict(texts, state):
    words, weights, lsi, index, labels = pickle.loads((state / "model").read_bytes())
    for neighbours in index[lsi[weights[[words.doc2bow(each) for each in words_of(texts)]]]]:
        votes = Counter({labels[0]: 0})
        for row, similarity in neighbours:
            votes[labels[row]] += similarity
        yield votes.most_common(1)[0][0]


def add(texts, state):
    """Prints the seconds that `add_documents` alone takes."""
    words, weights, lsi, *_ = pickle.loads((state / "model").read_bytes())
    weighted = list(weights[[words.doc2bow(each) for each in words_of(texts)]])
    started = time.perf_counter()
    lsi.add_documents(weighted)
    print(time.perf_counter() - started)


main(learn, predict, add)
