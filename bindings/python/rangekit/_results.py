"""The result types of the commands. Files are parsed on first access."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
import weakref
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._errors import FileError, InputError
from ._tables import read_ranges, read_table

if TYPE_CHECKING:
    import geopandas as gpd
    import pandas as pd

StrPath = str | os.PathLike[str]


@dataclass(frozen=True)
class Result:
    """A command's standard output, its notes, and the exact values of the numbers that it printed."""

    text: str
    notes: tuple[str, ...] = field(repr=False)
    values: dict[str, float] = field(repr=False)

    @cached_property
    def table(self) -> pd.DataFrame:
        """The text as a data frame, for a command that prints csv."""
        return read_table(self.text)


@dataclass(frozen=True, repr=False)
class Evaluation:
    """`means` are over the species, from 0 to 1; metrics that do not apply are omitted."""

    means: dict[str, float]
    summary: str
    _csv: str

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row for each species."""
        return read_table(self._csv)

    def __repr__(self) -> str:
        return self.summary.rstrip()


@dataclass(frozen=True, repr=False)
class Model:
    """A fitted model: the bytes of its .safetensors file. It can be pickled."""

    content: bytes

    @classmethod
    def load(cls, path: StrPath) -> Model:
        model = cls(Path(path).expanduser().read_bytes())
        try:
            is_model = model._metadata["format"] == "rangekit-model"
        except (ValueError, KeyError, TypeError):
            is_model = False
        if not is_model:
            raise InputError(f"{path} is not a rangekit model; give the .safetensors file of fit or map")
        return model

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Writes the .safetensors file atomically. An existing file is replaced only with `force`."""
        path = Path(path).expanduser()
        if path.exists() and not force:
            raise FileError(f"{path} exists; give force=True to replace it")
        with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as staging_directory:
            Path(staging_directory, "model").write_bytes(self.content)
            Path(staging_directory, "model").replace(path)

    @cached_property
    def _metadata(self) -> dict[str, str]:
        header_length = int.from_bytes(self.content[:8], "little")
        return json.loads(self.content[8 : 8 + header_length])["__metadata__"]

    @property
    def kind(self) -> str:
        return self._metadata["model"]

    @property
    def species(self) -> list[str]:
        return json.loads(self._metadata["species"])

    @property
    def predictors(self) -> list[str]:
        return json.loads(self._metadata["predictors"])

    def __repr__(self) -> str:
        return f"<rangekit.Model {self.kind}: {len(self.species)} species, {len(self.predictors)} predictors>"


class Maps:
    """The output directory of `map`. `run` has its version, settings, checksums and row counts."""

    def __init__(self, folder: StrPath) -> None:
        self.folder = Path(folder).expanduser().absolute()
        self.run: dict[str, Any] = self._read_run()
        self._is_temporary = False

    @classmethod
    def _create_in_temporary_directory(cls, write_files: Callable[[Path], object]) -> Maps:
        """Calls `write_files` on a new directory, which is removed when the Maps is garbage-collected."""
        directory = tempfile.mkdtemp(prefix="rangekit-maps-")
        try:
            write_files(Path(directory))
            maps = cls(directory)
        except BaseException:
            shutil.rmtree(directory)
            raise
        maps._is_temporary = True
        weakref.finalize(maps, shutil.rmtree, directory, ignore_errors=True)
        return maps

    def _read_run(self) -> dict[str, Any]:
        return json.loads((self.folder / "run.json").read_bytes())

    def _get_file_path(self, name: str) -> Path:
        if self._read_run() != self.run:
            raise InputError(f"a later run has replaced the maps in {self.folder}; open it again with Maps")
        return self.folder / name

    @cached_property
    def species(self) -> pd.DataFrame:
        """Each species' status, threshold and areas."""
        return read_table(self._get_file_path("species.csv").read_bytes().decode())

    @cached_property
    def dropped(self) -> pd.DataFrame:
        """The dropped rows and their reasons. A data frame's first row is line 2."""
        return read_table(self._get_file_path("dropped.csv").read_bytes().decode(errors="replace"))

    @cached_property
    def ranges(self) -> gpd.GeoDataFrame:
        """A MultiPolygon for each mapped species, in EPSG:4326."""
        return read_ranges(self._get_file_path("ranges.gpkg"))

    @cached_property
    def core(self) -> gpd.GeoDataFrame:
        """The high-confidence part of each range. Only the rule `calibrated` produces it."""
        return read_ranges(self._get_file_path("ranges.gpkg"), "core")

    @cached_property
    def possible(self) -> gpd.GeoDataFrame:
        """Each range extended to where the species may occur. Only the rule `calibrated` produces it."""
        return read_ranges(self._get_file_path("ranges.gpkg"), "possible")

    @cached_property
    def habitat(self) -> gpd.GeoDataFrame:
        """The part of each range whose terrain or depth suits the species. Only the default model has it."""
        return read_ranges(self._get_file_path("ranges.gpkg"), "habitat")

    @cached_property
    def model(self) -> Model:
        return Model.load(self._get_file_path("model.safetensors"))

    def save(self, folder: StrPath) -> Maps:
        """Copies the files to the new directory `folder`."""
        return Maps(shutil.copytree(self._get_file_path("."), Path(folder).expanduser()))

    def __reduce__(self) -> str | tuple[Any, ...]:
        if not self._is_temporary:
            return _restore_maps, (self.folder, self.run)
        files = (path for path in self.folder.rglob("*") if path.is_file())
        return _unpack_maps, ({path.relative_to(self.folder): path.read_bytes() for path in files},)

    def __repr__(self) -> str:
        return f"<rangekit.Maps of {self.run['rows_used']} records, in {self.folder}>"


# Pickles refer to the next two functions by name.
def _restore_maps(directory: Path, run: dict[str, Any]) -> Maps:
    maps = Maps(directory)
    maps.run = run
    return maps


def _unpack_maps(files: dict[Path, bytes]) -> Maps:
    def write_files(directory: Path) -> None:
        for name, content in files.items():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            (directory / name).write_bytes(content)

    return Maps._create_in_temporary_directory(write_files)
