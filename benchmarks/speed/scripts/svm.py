"""The scikit-learn script that a user would write."""

import joblib
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.speed.scripts.frame import main


def learn(texts, labels, state):
    pipeline = make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC())
    joblib.dump(pipeline.fit(texts, labels), state / "model")


def predict(texts, state):
    return joblib.load(state / "model").predict(texts)


main(learn, predict)
