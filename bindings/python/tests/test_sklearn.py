"""The scikit-learn classifier."""

import pickle

import numpy as np
import pandas as pd
import pytest
import rangekit
from rangekit.sklearn import Classifier
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score

MODELS = "ensemble maxent hddt c45 cart forest forest-smote forest-balanced logistic bayes".split()  # noqa: SIM905


@pytest.fixture
def training_data():
    random = np.random.default_rng(1)
    X = random.normal(size=(300, 3))
    return X, (4 * X[:, 0] + random.logistic(size=300) > 3).astype(int)


@pytest.mark.parametrize("model", MODELS)
def test_cross_val_score(model, training_data):
    scores = cross_val_score(Classifier(model), *training_data, cv=2, scoring="roc_auc", error_score="raise")
    assert scores.mean() > 0.8


def test_logistic_agrees_with_scikit_learn_on_repeated_rows(training_data):
    X, y = training_data[0].round(), training_data[1]
    expected = LogisticRegression(C=1e9, tol=1e-10).fit(X, y).predict_proba(X)
    assert Classifier("logistic").fit(X, y).predict_proba(X) == pytest.approx(expected, abs=1e-4)


def test_settings_are_parameters(training_data):
    estimator = clone(Classifier("logistic", seed=3))
    assert estimator.get_params() == {"model": "logistic", "categorical": None, "seed": 3}
    search = GridSearchCV(estimator, {"ridge": [1e5, 0.01]}, cv=2, scoring="neg_log_loss").fit(*training_data)
    assert search.best_params_ == {"ridge": 0.01}
    with pytest.raises(rangekit.UsageError, match="did you mean --ridge"):
        estimator.set_params(rigde=1).fit(*training_data)


def test_columns_of_any_name_and_dtype(training_data):
    X, y = training_data
    soil = np.where(y, "peat", "sand")
    table = pd.DataFrame({"x": X[:, 1], "presence": X[:, 2], "species": soil})
    fitted = pickle.loads(pickle.dumps(Classifier("bayes").fit(table, np.where(y, "yes", "no"))))
    assert fitted.model_.predictors == ["presence", "species", "x"]
    assert (fitted.predict(table) == np.where(y, "yes", "no")).all()
    with pytest.raises(ValueError, match="NaN"):
        fitted.predict(table.assign(x=np.nan))


@pytest.mark.parametrize(
    "levels",
    [
        ["None", "NA", "unknown", "Total"],
        ["A", "a", "1.1", "1.10"],
        [-9999, 1, 2, 3],
        pd.interval_range(0, 4),
    ],
)
def test_each_category_is_scored_by_its_presence_fraction(levels):
    X = pd.DataFrame({"kind": np.repeat(list(levels), 5)})
    y = np.tile(range(5), 4) <= np.repeat(range(4), 5)
    fitted = Classifier("logistic", categorical="kind").fit(X, y)
    assert fitted.predict_proba(X[::-5])[:, 1] == pytest.approx([0.8, 0.6, 0.4, 0.2], abs=1e-4)


def test_object_columns_stay_numeric_and_nodata_values_are_rejected(training_data):
    X, y = pd.DataFrame(training_data[0]), training_data[1]
    assert Classifier("bayes").fit(X.astype(object), y).predict_proba(X + 0.1) == pytest.approx(
        Classifier("bayes").fit(X, y).predict_proba(X + 0.1)
    )
    with pytest.raises(ValueError, match="-9999"):
        Classifier().fit(X.mask(X > 2, -9999), y)
