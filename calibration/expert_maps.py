"""The data sets of records and expert ranges that the calibration is fitted on and scored against."""

import os
import subprocess
import sys
import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyogrio.raw
import shapely
from numpy.typing import NDArray

Array = NDArray[Any]
ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
WORK_DIRECTORY = BUILD / "calibration"
COORDINATES = ["longitude", "latitude"]
EARTH_RADIUS_KM = 6371.007
FOLD_COUNT = 3


def get_data_directory() -> Path:
    if "RANGEKIT_DATA" not in os.environ:
        sys.exit("Skipped: RANGEKIT_DATA is not set; docs/default-model.md lists what that directory holds.")
    return Path(os.environ["RANGEKIT_DATA"])


def run_command(*arguments: object) -> None:
    subprocess.run([str(argument) for argument in arguments], check=True)


def read_ranges(path: Path, layer: str = "ranges") -> dict[str, shapely.Geometry]:
    """Returns the non-empty geometries by species, in name order."""
    _, _, wkb, (names,) = pyogrio.raw.read(path, layer=layer, columns=["species"])
    shapes = dict(zip(names, shapely.from_wkb(wkb), strict=True))
    return {name: shapes[name] for name in sorted(shapes) if shapes[name] and not shapes[name].is_empty}


@dataclass(frozen=True)
class Dataset:
    name: str
    weight: float  # in the training loss
    cell_degrees: float | None = None  # set if a range is the grid cells that an expert's polygon touches
    layer: str = "ranges"  # the layer of ranges.gpkg that its expert maps correspond to

    @cached_property
    def directory(self) -> Path:
        if self.name != "simulated":
            return get_data_directory() / self.name
        options = "--species=200", "--records=100000", "--seed=15", "--force"
        run_command(BUILD / "rangekit", "simulate", *options, "-qo", WORK_DIRECTORY / "simulation")
        return WORK_DIRECTORY / "simulation"

    @cached_property
    def records_path(self) -> Path:
        return next(self.directory.glob("occurrences.*"))

    @cached_property
    def records(self) -> pd.DataFrame:
        """The distinct records that `rangekit clean` keeps."""
        WORK_DIRECTORY.mkdir(parents=True, exist_ok=True)
        cleaned = WORK_DIRECTORY / f"{self.name}.csv"
        run_command(BUILD / "rangekit", "clean", self.records_path, "-qo", cleaned, "--force")
        return pd.read_csv(cleaned, usecols=["species", *COORDINATES]).drop_duplicates()

    @cached_property
    def ranges(self) -> dict[str, shapely.Geometry]:
        return read_ranges(self.directory / "ranges.gpkg")


DATASETS = {
    dataset.name: dataset
    for dataset in [
        Dataset("inat", 0.2, 0.5),
        Dataset("world", 0.35, 0.5),
        Dataset("birds", 0.1, 0.5),
        Dataset("vipers", 0.2),
        Dataset("sharks", 0.15),
        Dataset("trees", 0, layer="habitat"),
        # Virtual species stand for taxa whose ranges do not follow the terrain.
        Dataset("simulated", 0.05),
    ]
}


def get_fold(species: str) -> int:
    """A species that is in several data sets has the same fold in all."""
    return zlib.crc32(species.encode()) % FOLD_COUNT


def subsample_records(
    records: pd.DataFrame, min_count: int, max_count: int, random: np.random.Generator
) -> pd.DataFrame:
    """Keeps a number of each species' records that is log-uniform from `min_count` to `max_count`."""
    shuffled = records.sample(frac=1, random_state=random)
    indexes, species = pd.factorize(shuffled.species, sort=True)
    counts = np.exp(random.uniform(np.log(min_count), np.log(max_count + 1), len(species))).astype(int)
    return shuffled[shuffled.groupby(indexes).cumcount().to_numpy() < counts[indexes]]


def add_gross_errors(records: pd.DataFrame, fraction: float, random: np.random.Generator) -> pd.DataFrame:
    """Adds wrong rows: with a lost sign, at another species' record, or anywhere on the globe."""
    errors = records[random.uniform(size=len(records)) < fraction].copy()
    count = len(errors)
    mirrored = errors[COORDINATES].to_numpy() * random.permuted(np.tile([1, -1], (count, 1)), axis=1)
    misidentified = records[COORDINATES].to_numpy()[random.integers(len(records), size=count)]
    uniform = np.c_[random.uniform(-180, 180, count), np.degrees(np.arcsin(random.uniform(-1, 1, count)))]
    errors[COORDINATES] = np.choose(random.integers(3, size=(count, 1)), [mirrored, misidentified, uniform])
    return pd.concat([records, errors])


def project_equal_area(shape: shapely.Geometry) -> shapely.Geometry:
    """Projects to the cylindrical equal-area projection, in km."""

    def project(degrees: Array) -> Array:
        return EARTH_RADIUS_KM * np.c_[np.radians(degrees[:, 0]), np.sin(np.radians(degrees[:, 1]))]

    return shapely.make_valid(shapely.transform(shape, project))
