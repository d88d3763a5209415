"""Writes input tables and reads output tables. pandas and GeoPandas are imported only when needed."""

from __future__ import annotations

import csv
import io
import re
import sqlite3
import struct
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._errors import InputError, UsageError

if TYPE_CHECKING:
    import geopandas as gpd
    import pandas as pd

_NUMERIC_COLUMN, _FACTOR_COLUMN = -1, -2
_ARRAY_COLUMNS = {2: ["longitude", "latitude"], 3: ["species", "longitude", "latitude"]}
# The program prefixes an apostrophe to text that a spreadsheet would evaluate as a formula.
_FORMULA_ESCAPE = re.compile(r"^'(?='*[=+\-@])")


def is_table(value: object) -> bool:
    """Returns whether `value` is a data frame, mapping of columns, geometry or array with columns."""
    fields = getattr(getattr(value, "dtype", None), "names", None)
    return (
        isinstance(value, Mapping)
        or hasattr(value, "columns")
        or hasattr(value, "__geo_interface__")
        or getattr(value, "ndim", 0) > 1
        or bool(fields)
    )


def to_data_frame(table: Any) -> pd.DataFrame:
    import pandas as pd

    if isinstance(table, pd.DataFrame):
        return table
    if isinstance(table, pd.Series):
        return table.to_frame("geometry").set_geometry("geometry")
    if isinstance(table, Mapping) or hasattr(table, "columns"):
        return pd.DataFrame({name: table[name] for name in getattr(table, "columns", table)})
    if hasattr(table, "__geo_interface__"):
        import geopandas as gpd

        return gpd.GeoDataFrame(geometry=[table], crs=4326)
    if table.dtype.names:
        return pd.DataFrame(table)
    if table.ndim != 2 or table.shape[1] not in _ARRAY_COLUMNS:
        raise InputError(
            f"an array of shape {table.shape} has no known columns; give longitude and latitude, "
            "or species, longitude and latitude, or use a data frame"
        )
    return pd.DataFrame(table, columns=_ARRAY_COLUMNS[table.shape[1]]).infer_objects()


def _encode_strings(values: Iterable[object]) -> bytes:
    strings = [text.decode() if isinstance(text, bytes) else str(text) for text in values]
    joined = "\0".join([*strings, ""])
    if joined.count("\0") != len(strings):
        raise InputError("a string in the table contains a NUL character; remove it")
    return joined.encode(errors="surrogateescape")


def _encode_column(values: pd.Series[Any]) -> bytes:
    import pandas as pd

    kind = values.dtype.kind
    if kind == "f" or (kind in "iu" and values.dropna().between(-(2**53), 2**53).all()):
        return struct.pack("i", _NUMERIC_COLUMN) + values.to_numpy("float64", na_value=float("nan")).tobytes()
    is_factor = isinstance(values.dtype, pd.CategoricalDtype)
    try:
        codes, strings = (
            (values.cat.codes.to_numpy(), values.cat.categories) if is_factor else pd.factorize(values)
        )
    except TypeError:  # lists or dicts
        codes, strings = pd.factorize(values.map(str, na_action="ignore"))
    counts = struct.pack("ii", _FACTOR_COLUMN, len(strings)) if is_factor else struct.pack("i", len(strings))
    return counts + _encode_strings(strings.tolist()) + (codes.astype("int32") + 1).tobytes()


def _write_frame(
    path: Path,
    row_count: int,
    columns: list[tuple[object, bytes]],
    index_count: int = 0,
    has_crs: bool = False,
) -> Path:
    with path.open("wb") as file:
        file.write(b"\x89rangekit frame\n" + struct.pack("4i", row_count, len(columns), index_count, has_crs))
        for name, content in columns:
            file.writelines([_encode_strings([name]), content])
    return path


def write_species_names(names: list[object], stem: Path) -> Path:
    codes = struct.pack(f"{len(names)}i", *range(1, len(names) + 1))
    column = struct.pack("i", len(names)) + _encode_strings(names) + codes
    return _write_frame(stem.with_suffix(".csv"), len(names), [("species", column)])


def _convert_points_to_columns(points: gpd.GeoDataFrame, has_crs_option: bool) -> pd.DataFrame:
    if points.crs is not None and has_crs_option:
        raise UsageError("crs applies only to tables without a CRS, but this GeoDataFrame has one; omit crs")
    geometry = points.geometry if points.crs is None else points.geometry.to_crs(4326)
    # Existing longitude and latitude columns may no longer match the geometry.
    stale_columns = [name for name in points.columns if str(name).strip().lower() in _ARRAY_COLUMNS[2]]
    attributes = points.drop(columns=[points.geometry.name, *stale_columns])
    return attributes.assign(longitude=geometry.x.to_numpy(), latitude=geometry.y.to_numpy())


def _write_geopackage(shapes: gpd.GeoDataFrame, path: Path) -> Path:
    shapes.to_file(path, layer="ranges")
    # A fixed timestamp keeps the checksum the same, which an interrupted run needs to resume.
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE gpkg_contents SET last_change = '2000-01-01T00:00:00.000Z'")
    return path


def write_table(table: Any, stem: Path, has_crs_option: bool) -> Path:
    """Writes polygons as a GeoPackage, or else a binary data frame, at `stem` plus an extension."""
    frame, has_crs = to_data_frame(table), False
    if hasattr(type(frame), "geom_type"):
        if not frame.geom_type.dropna().eq("Point").all():
            return _write_geopackage(frame, stem.with_suffix(".gpkg"))
        has_crs = frame.crs is not None
        frame = _convert_points_to_columns(frame, has_crs_option)
    columns = [(name, _encode_column(values)) for name, values in frame.items()]
    column_names = {str(name).lower() for name in frame.columns}
    index = [
        (name, _encode_column(frame.index.get_level_values(level).to_series()))
        for level, name in enumerate(frame.index.names)
        if name is not None and str(name).lower() not in column_names
    ]
    return _write_frame(stem.with_suffix(".csv"), len(frame), columns + index, len(index), has_crs)


def read_table(text: str) -> pd.DataFrame:
    """Parses csv `text`. The first and species columns stay strings, even NA or 007; elsewhere NA is NaN."""
    import pandas as pd

    names = [_FORMULA_ESCAPE.sub("", name) for name in next(csv.reader(io.StringIO(text)))]
    label_indexes = [i for i, name in enumerate(names) if i == 0 or name == "species"]
    table = pd.read_csv(
        io.StringIO(text),
        header=0,
        names=range(len(names)),
        dtype=dict.fromkeys(label_indexes, str),
        keep_default_na=False,
        na_values={i: ["NA"] for i in range(len(names)) if i not in label_indexes},
        float_precision="round_trip",
        low_memory=False,
    )
    for i in table.select_dtypes(exclude=["number", "bool"]):
        table[i] = table[i].replace(_FORMULA_ESCAPE, "", regex=True)
    return table.set_axis(names, axis="columns")


def read_ranges(path: Path, level: str = "ranges") -> gpd.GeoDataFrame:
    import geopandas as gpd

    levels = list(gpd.list_layers(path)["name"])
    if level not in levels:
        raise UsageError(f"these maps have no level '{level}', only {', '.join(levels)}")
    return gpd.read_file(path, layer=level)
