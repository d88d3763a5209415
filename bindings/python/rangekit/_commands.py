"""One function for each of the main commands, and `run` for any command."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, overload

from ._arguments import ArgumentBuilder
from ._errors import UsageError
from ._process import Progress, create_private_directory, run_program
from ._results import Evaluation, Maps, Model, Result, StrPath
from ._tables import is_table, read_ranges, to_data_frame

if TYPE_CHECKING:
    import geopandas as gpd
    import pandas as pd
    from numpy.typing import NDArray

Table: TypeAlias = "StrPath | pd.DataFrame | NDArray[Any] | Mapping[str, Any]"
Records: TypeAlias = "Table | Sequence[Table]"
AnyModel: TypeAlias = "Model | Maps | StrPath"


def _expand_path(output: StrPath) -> Path:
    return Path(output).expanduser()


def run(
    command: str, /, *inputs: Any, quiet: bool = False, progress: Progress | None = None, **settings: Any
) -> Result:
    """Runs any command: `run("checklist", model, at=(10.5, 47.2)).table`. `-o` is `output`."""
    with create_private_directory() as temporary_directory:
        builder = ArgumentBuilder(temporary_directory, settings)
        operands = builder.format_operands(command, inputs)
        return run_program(
            [command, *builder.format_options(), "--", *operands], temporary_directory, quiet, progress
        )


def _run_table_command(
    command: str, inputs: list[Any], output: StrPath | None, settings: dict[str, Any]
) -> Any:
    result = run(command, *inputs, output=output, **settings)
    return result.table if output is None else _expand_path(output)


def map(records: Records, output: StrPath | None = None, **settings: Any) -> Maps:
    """Cleans `records`, fits a model and writes range maps to the directory `output` or a temporary one."""
    if output is None:
        return Maps._create_in_temporary_directory(lambda path: run("map", records, output=path, **settings))
    run("map", records, output=output, **settings)
    return Maps(output)


def fit(records: Records, output: StrPath | None = None, **settings: Any) -> Model:
    """Fits a model for every species. With `output` it is also saved, and an interrupted fit resumes."""
    with create_private_directory() as directory:
        path = directory / "model.safetensors" if output is None else output
        run("fit", records, output=path, **settings)
        return Model.load(path)


@overload
def clean(records: Records, output: None = None, **settings: Any) -> pd.DataFrame: ...
@overload
def clean(records: Records, output: StrPath, **settings: Any) -> Path: ...
def clean(records: Records, output: StrPath | None = None, **settings: Any) -> Any:
    """Returns the records that pass the filters, as species, longitude and latitude."""
    return _run_table_command("clean", [records], output, settings)


@overload
def assess(records: Records, output: None = None, **settings: Any) -> pd.DataFrame: ...
@overload
def assess(records: Records, output: StrPath, **settings: Any) -> Path: ...
def assess(records: Records, output: StrPath | None = None, **settings: Any) -> Any:
    """Returns each species' extent of occurrence and area of occupancy, for the Red List's criterion B."""
    return _run_table_command("assess", [records], output, settings)


@overload
def threshold(
    model: AnyModel, records: Records | None = None, *, output: None = None, **settings: Any
) -> pd.DataFrame: ...
@overload
def threshold(
    model: AnyModel, records: Records | None = None, *, output: StrPath, **settings: Any
) -> Path: ...
def threshold(
    model: AnyModel, records: Records | None = None, *, output: StrPath | None = None, **settings: Any
) -> Any:
    """Returns each species' threshold. Most rules need the records that the model was fitted on."""
    return _run_table_command("threshold", [model] if records is None else [model, records], output, settings)


@overload
def predict(model: AnyModel, points: Table, *, output: None = None, **settings: Any) -> pd.DataFrame: ...
@overload
def predict(model: AnyModel, points: Table | None = None, *, output: StrPath, **settings: Any) -> Path: ...
def predict(
    model: AnyModel, points: Table | None = None, *, output: StrPath | None = None, **settings: Any
) -> Any:
    """Returns a column of scores for each species, with the index of `points` or its file's first column.

    Without `points`, it scores the grid of `layers` into `output`, a GeoTIFF.
    """
    if output is not None or points is None:
        return _run_table_command("predict", [model], output, {"points": points, **settings})
    if not is_table(points):
        table = run("predict", model, points=points, **settings).table
        return table.iloc[:, 1:].set_index(table.iloc[:, 0])
    frame = to_data_frame(points).copy(deep=False)
    # The program copies the first column to its output, and would skip a row that is entirely blank.
    frame.insert(0, "rangekit row", range(len(frame)))
    return run("predict", model, points=frame, **settings).table.iloc[:, 1:].set_axis(frame.index)


@overload
def ranges(
    model: AnyModel,
    thresholds: Table | None = None,
    *,
    output: None = None,
    level: str = "ranges",
    **settings: Any,
) -> gpd.GeoDataFrame: ...
@overload
def ranges(model: AnyModel, thresholds: Table | None = None, *, output: StrPath, **settings: Any) -> Path: ...
def ranges(
    model: AnyModel,
    thresholds: Table | None = None,
    *,
    output: StrPath | None = None,
    level: str = "ranges",
    **settings: Any,
) -> Any:
    """Returns a MultiPolygon for each species, in EPSG:4326, or writes the ranges to `output`.

    The extension of `output` selects the format. If `model` is a Maps, `thresholds` defaults to its own.
    """
    if output is not None and level != "ranges":
        raise UsageError("level selects the returned layer, whereas output gets every level; omit one")
    with create_private_directory() as directory:
        path = directory / "ranges.gpkg" if output is None else _expand_path(output)
        threshold_source = model if thresholds is None and isinstance(model, Maps) else thresholds
        run("ranges", model, thresholds=threshold_source, output=path, **settings)
        return read_ranges(path, level) if output is None else path


def evaluate(
    maps_or_model: AnyModel | gpd.GeoDataFrame,
    truth: Table,
    *,
    output: StrPath | None = None,
    **settings: Any,
) -> Evaluation:
    """Evaluates ranges or a model against expert polygons or a table of presences and absences."""
    with create_private_directory() as directory:
        path = directory / "scores.csv" if output is None else _expand_path(output)
        result = run("evaluate", maps_or_model, truth=truth, output=path, **settings)
        return Evaluation(result.values, result.text, path.read_bytes().decode())
