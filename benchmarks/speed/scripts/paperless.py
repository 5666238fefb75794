"""paperless-ngx's recipe: stemmed 1-2 gram counts and a class-balanced perceptron."""

import functools
import re

import joblib
from nltk.stem import SnowballStemmer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer
from sklearn.neural_network import MLPClassifier
from sklearn.utils.class_weight import compute_sample_weight

from benchmarks.speed.scripts.frame import main

stem = functools.cache(SnowballStemmer("english").stem)


def stemmed(texts):
    split = (re.findall(r"\w+", text.lower()) for text in texts)
    return [" ".join(stem(w) for w in words if w not in ENGLISH_STOP_WORDS) for words in split]


def learn(texts, labels, state):
    counter = CountVectorizer(ngram_range=(1, 2), min_df=0.01)
    weights = compute_sample_weight("balanced", labels)
    network = MLPClassifier(tol=0.01, random_state=0)
    network.fit(counter.fit_transform(stemmed(texts)), labels, sample_weight=weights)
    joblib.dump((counter, network), state / "model")


def predict(texts, state):
    counter, network = joblib.load(state / "model")
    return network.predict(counter.transform(stemmed(texts)))


main(learn, predict)
