from collections import deque

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, StandardScaler
from sklearn.svm import SVC

from claimbench import CheckFailed, ClaimbenchError, Split
from claimbench.checks import check_no_leakage


def numbers(form=np.asarray):
    x = np.random.default_rng(0).normal(size=(120, 5))
    x[0] = 5  # the training part holds every maximum
    y = (x[:, 0] > 0).astype(int)
    return Split(form(x[:80]), form(x[80:]), y[:80], y[80:])


def everything(data):
    return np.vstack([data.x_train, data.x_test])


@pytest.mark.parametrize(
    "estimator",
    [
        make_pipeline(StandardScaler(), PCA(3), KMeans(4), LogisticRegression()),
        RandomForestClassifier(5),
        KNeighborsClassifier(),
        GridSearchCV(SVC(), {"C": [1, 10]}, cv=2),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame])
def test_a_sound_estimator_passes(estimator, form):
    check_no_leakage(estimator, numbers(form))


@pytest.mark.parametrize("stage", [KMeans(4), PCA(3), StandardScaler(), MaxAbsScaler()], ids=str)
def test_a_stage_fitted_on_test_inputs_is_named(stage):
    def pipeline(data):
        return {"sound": PCA(2).fit(data.x_train), "leaky": stage.fit(everything(data))}

    with pytest.raises(CheckFailed, match=r"Leak in leaky: .* test inputs"):
        check_no_leakage(pipeline, numbers())


def test_selecting_on_test_labels_is_a_leak():
    def pipeline(data):
        models = [SVC().fit(data.x_train, labels) for labels in (data.y_train, 1 - data.y_train)]
        scores = [np.mean(data.y_test == label) for label in (0, 1)]
        return {"choice": scores, "model": models[int(np.argmax(scores))]}

    with pytest.raises(CheckFailed, match=r"Leak in choice: .* test labels"):
        check_no_leakage(pipeline, numbers())


def test_a_step_that_learns_while_transforming_is_a_leak():
    class Refitting(TransformerMixin, BaseEstimator):
        def fit(self, x, y=None):
            return self

        def transform(self, x):
            self.mean_ = x.mean(axis=0)
            return x - self.mean_

    with pytest.raises(CheckFailed, match=r"refitting\.mean_"):
        check_no_leakage(make_pipeline(Refitting(), LogisticRegression()), numbers())


def test_batch_norm_left_in_training_mode_is_a_leak():
    def pipeline(data, evaluate):
        model = torch.nn.BatchNorm1d(5).double()
        model(data.x_train)
        model.train(not evaluate)(data.x_test)
        return model

    check_no_leakage(lambda data: pipeline(data, evaluate=True), numbers(torch.tensor))
    with pytest.raises(CheckFailed, match="running_mean"):
        check_no_leakage(lambda data: pipeline(data, evaluate=False), numbers(torch.tensor))


@pytest.mark.parametrize("holder", [lambda x: {"token_to_id": x}, deque, lambda x: lambda: x])
def test_state_is_found_wherever_it_is_kept(holder):
    check_no_leakage(lambda data: holder(data.x_train.tolist()), numbers())
    with pytest.raises(CheckFailed):
        check_no_leakage(lambda data: holder(data.x_test.tolist()), numbers())


def test_text_and_sparse_inputs_work():
    texts = Split(["red fox", "blue fox", "red hen"], ["blue hen", "red red"], [0, 1, 0], [1, 0])
    check_no_leakage(TfidfVectorizer(), texts)
    with pytest.raises(CheckFailed):
        check_no_leakage(lambda data: set(" ".join(data.x_train + data.x_test).split()), texts)
    check_no_leakage(MaxAbsScaler(), numbers(csr_array))


@pytest.mark.parametrize(
    ("pipeline", "message"),
    [
        (lambda data: None, "no fitted state"),
        (lambda data: np.random.default_rng().random(), "Seed"),
    ],
)
def test_a_pipeline_that_cannot_be_checked_does_not_pass(pipeline, message):
    with pytest.raises(ClaimbenchError, match=message):
        check_no_leakage(pipeline, numbers())


def test_a_pipeline_that_ignores_its_argument_does_not_pass():
    x = np.random.default_rng(0).normal(size=(40, 2))
    with pytest.raises(ClaimbenchError, match="from its argument"):
        check_no_leakage(lambda data: x.mean(axis=0), Split(x[:30], x[30:], None, None))
