"""Species occurrence records in, binary range maps out.

    maps = rangekit.map("gbif-download.zip", layers="worldclim/")
    maps.ranges.plot()

Each function runs one command of the program, and takes its options as keywords: `--max-uncertainty 5000` is
`max_uncertainty=5000`. `print(rangekit.run("map", help=True).text)` lists them. Every function also takes
`quiet=True`, and `progress`, a callback that receives a stage's name and the fraction completed.

The scikit-learn estimator is in `rangekit.sklearn`.
"""

from ._commands import assess, clean, evaluate, fit, map, predict, ranges, run, threshold
from ._errors import FileError, InputError, RangekitError, UsageError
from ._results import Evaluation, Maps, Model, Result

__all__ = [
    "Evaluation",
    "FileError",
    "InputError",
    "Maps",
    "Model",
    "RangekitError",
    "Result",
    "UsageError",
    "assess",
    "clean",
    "evaluate",
    "fit",
    "map",
    "predict",
    "ranges",
    "run",
    "threshold",
]
