"""The per-species models as a scikit-learn classifier."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from pandas.api.types import infer_dtype
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data

from . import _commands
from ._errors import InputError, UsageError

# Explicit column names, so that a predictor may be called x, species or presence.
_RESERVED_COLUMNS = {
    "species_column": "rangekit species",
    "presence_column": "rangekit presence",
    "longitude": "rangekit x",
    "latitude": "rangekit y",
}
_NUMERIC_DTYPE_NAMES = ("floating", "integer", "mixed-integer-float", "decimal")
# The program treats this value, and any of at least this magnitude, as nodata.
_NODATA_VALUE, _MIN_NODATA_MAGNITUDE = -9999, 0.99 * float(np.finfo("float32").max)


class Classifier(ClassifierMixin, BaseEstimator):
    """One species' presences (the greater label) against background or absences (the lesser).

    Parameters
    ----------
    model : ensemble, maxent, hddt, c45, cart, forest, forest-smote, forest-balanced, logistic or bayes.
    categorical : The names or positions of the categorical columns. A data frame's category and
        string columns are always categorical.
    **settings : Options of `rangekit fit`, such as `regularisation=2`, `trees=500` or `seed=3`. They are
        parameters like any other, for `set_params` and searches.

    Attributes
    ----------
    model_ : The `rangekit.Model`, which also scores rasters that have the columns' names.
    """

    def __init__(self, model: str = "maxent", *, categorical: Any = None, **settings: Any) -> None:
        self.model = model
        self.categorical = categorical
        self._settings = settings

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {**super().get_params(deep), **self._settings}

    def set_params(self, **params: Any) -> Classifier:
        named_params = {name: params.pop(name) for name in ("model", "categorical") if name in params}
        self._settings = {**self._settings, **params}
        return super().set_params(**named_params)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _validate_predictors(self, X: Any, reset: bool) -> pd.DataFrame:
        is_frame = isinstance(X, pd.DataFrame)
        table = pd.DataFrame(validate_data(self, X, reset=reset, skip_check_array=is_frame))
        if table.isna().any(axis=None):
            raise InputError("X contains NaN; drop those rows, or impute them")
        names = getattr(self, "feature_names_in_", [f"x{i}" for i in range(self.n_features_in_)])
        return table.set_axis(names, axis="columns").reset_index(drop=True)

    def _find_categorical_columns(self, table: pd.DataFrame) -> list[str]:
        given = np.array([] if self.categorical is None else self.categorical, object, ndmin=1)
        requested = [column if isinstance(column, str) else table.columns[column] for column in given]
        if unknown := sorted(set(requested) - set(table)):
            raise UsageError(f"categorical names {', '.join(unknown)}, which X lacks")
        return [
            name
            for name in table
            if name in requested or infer_dtype(table[name]) not in _NUMERIC_DTYPE_NAMES
        ]

    def _convert_dtypes(self, table: pd.DataFrame) -> pd.DataFrame:
        """Converts columns to category or float, and rejects values whose rows the program would drop."""
        table = table.astype({name: "category" if name in self._class_columns else float for name in table})
        for name, values in table.items():
            if name in self._class_columns:
                if any(not str(level).strip() for level in values.unique()):
                    raise InputError(f"X has a blank class in {name}; name it, or drop those rows")
            elif (values.eq(_NODATA_VALUE) | values.abs().ge(_MIN_NODATA_MAGNITUDE)).any():
                raise InputError(
                    f"X contains {_NODATA_VALUE}, infinity or another nodata value in {name}; "
                    "drop those rows, or impute them"
                )
        return table

    def fit(self, X: Any, y: ArrayLike, places: ArrayLike | None = None) -> Classifier:
        """`places` are each row's x and y, which only `tune=True` needs."""
        table = self._validate_predictors(X, reset=True)
        labels = column_or_1d(y, warn=True)
        check_consistent_length(table, labels, places)
        target_type = type_of_target(labels, input_name="y", raise_unknown=True)
        self.classes_ = np.unique(labels)
        if target_type != "binary" or len(self.classes_) != 2:
            found = "one class" if len(self.classes_) == 1 else f"{target_type} labels"
            raise InputError(f"Only binary classification is supported, and y contains {found}")
        if places is None and self._settings.get("tune"):
            raise UsageError(
                "tune=True uses spatial cross-validation; pass the rows' x and y to fit as places"
            )
        self._class_columns = self._find_categorical_columns(table)
        table = self._convert_dtypes(table)
        # The program merges identical rows at one location, so by default each row gets a distinct x.
        xy = np.c_[np.arange(len(table)), np.zeros(len(table))] if places is None else np.asarray(places)
        table = table.assign(**dict(zip(_RESERVED_COLUMNS.values(), ["presence", 1, *xy.T], strict=True)))
        is_present = labels == self.classes_[1]
        self.model_ = _commands.fit(
            table[is_present],
            background=table[~is_present],
            model=self.model,
            **{"quiet": True, **_RESERVED_COLUMNS, **self._settings},
        )
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Returns two columns: 1 minus the program's score, and the score."""
        check_is_fitted(self, "model_")
        table = self._convert_dtypes(self._validate_predictors(X, reset=False))
        threads = self._settings.get("threads")
        scores = _commands.predict(self.model_, table, threads=threads, quiet=True).iloc[:, 0].to_numpy(float)
        if np.isnan(scores).any():
            raise InputError("some rows have no score; quiet=False shows the fit's notes")
        return np.c_[1 - scores, scores]

    def predict(self, X: Any) -> NDArray[Any]:
        """Predicts presence where the score exceeds 0.5. `TunedThresholdClassifierCV` can tune that."""
        class_indexes = self.predict_proba(X).argmax(axis=1)
        return self.classes_[class_indexes]
