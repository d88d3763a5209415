"""A case is one species as one user might supply it: its features at sampled points, and their labels."""

import json
import os
import pickle
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

import numpy as np
import sampling
from expert_maps import (
    BUILD,
    COORDINATES,
    DATASETS,
    WORK_DIRECTORY,
    Array,
    Dataset,
    add_gross_errors,
    get_data_directory,
    get_fold,
    run_command,
    subsample_records,
)

GROUP_COUNT = 256


@dataclass(frozen=True)
class Scenario:
    name: str
    record_counts: tuple[int, int] | None = None  # the range of records per species, if not all
    is_alone: bool = False  # fitted without other species, which show the sampling effort
    layer_pattern: str = "*.tif"
    error_fraction: float = 0
    weight: float = 1  # of each of its cases in the training loss


SCENARIOS = [
    Scenario("all", weight=3),
    Scenario("5-19", (5, 19), weight=0.6),
    Scenario("errors", layer_pattern="*_1[02].tif", error_fraction=0.03, weight=2),
    Scenario("alone 3-3000", (3, 3000), is_alone=True, layer_pattern="*_1*.tif", weight=0.6),
    Scenario("10-300", (10, 300), error_fraction=0.005),
    Scenario("alone", is_alone=True),
    Scenario("3-40", (3, 40), layer_pattern="*_1*.tif", weight=0.4),
    Scenario("100-1000", (100, 1000), weight=1.5),
]
# The largest data set has enough species without the other scenarios.
MAX_SCENARIO_COUNTS = {"world": 5, "simulated": 4}


@dataclass
class Cases:
    features: Array  # [case][group][GROUP_SIZE][feature]
    is_reachable: Array  # this and the next two are [case][group][GROUP_SIZE]
    is_inside: Array
    weights: Array
    is_gridded: Array  # this and the rest are [case]
    area_km2: Array  # of the expert range
    dataset: Array
    scenario: Array
    fold: Array

    def __getitem__(self, selection: Array) -> "Cases":
        return Cases(*(getattr(self, field.name)[selection] for field in fields(self)))


@dataclass(frozen=True)
class Layout:
    """The sizes and indexes of src/models/auto/features.h."""

    feature_count: int
    has_niche: int  # this feature and those after it are zero without layers
    first_terrain: int
    niche_margin: int  # the first niche logit, less its tenth percentile over the clusters
    quality_indexes: list[int]  # of the species-level features among rk_quality_feature


@cache
def get_layout() -> Layout:
    WORK_DIRECTORY.mkdir(parents=True, exist_ok=True)
    run_command(BUILD / "calibration-features", "layout", WORK_DIRECTORY / "layout")
    return Layout(**json.loads((WORK_DIRECTORY / "layout").read_text()))


def get_case_directory(dataset: Dataset, scenario: Scenario) -> Path:
    return WORK_DIRECTORY / dataset.name / scenario.name


def write_inputs(dataset: Dataset, scenario: Scenario) -> None:
    """Writes the scenario's records, and the points and labels of the species that have an expert range."""
    random = np.random.default_rng(zlib.crc32(scenario.name.encode()))
    records = dataset.records[dataset.records.species.isin(dataset.ranges) | (not scenario.is_alone)]
    if scenario.record_counts:
        records = subsample_records(records, *scenario.record_counts, random)
    records = add_gross_errors(records, scenario.error_fraction, random)
    samples, queries = {}, []
    for index, (name, rows) in enumerate(records.groupby("species")):
        if name in dataset.ranges:
            points = rows[COORDINATES].to_numpy()
            samples[name] = sampling.sample_points(dataset, name, points, GROUP_COUNT, random)
            queries.append(np.insert(samples[name].degrees.reshape(-1, 2), 0, index, axis=1))
    directory = get_case_directory(dataset, scenario)
    directory.mkdir(parents=True, exist_ok=True)
    records.to_csv(directory / "records.csv", index=False, float_format="%.5f")
    np.concatenate(queries).tofile(directory / "points")
    (directory / "labels").write_bytes(pickle.dumps(samples))


def make_cases(dataset: Dataset, scenario: Scenario) -> Cases:
    directory = get_case_directory(dataset, scenario)
    samples = pickle.loads((directory / "labels").read_bytes())
    layers = sorted((get_data_directory() / "worldclim").glob(scenario.layer_pattern))
    paths = [directory / name for name in ("records.csv", "points", "features")]
    run_command(BUILD / "calibration-features", "alone" if scenario.is_alone else "together", *paths, *layers)
    rows = np.fromfile(paths[2], np.float32).reshape(len(samples), GROUP_COUNT, sampling.GROUP_SIZE, -1)
    paths[2].unlink()
    return Cases(
        features=rows[..., 1:].astype(np.float16),
        is_reachable=rows[..., 0] > 0.5,
        is_inside=np.stack([sample.is_inside for sample in samples.values()]),
        weights=np.stack([sample.weights for sample in samples.values()]),
        is_gridded=np.full(len(samples), dataset.cell_degrees is not None),
        area_km2=np.array([sampling.get_area_km2(dataset, name) for name in samples]),
        dataset=np.full(len(samples), dataset.name),
        scenario=np.full(len(samples), scenario.name),
        fold=np.array([get_fold(name) for name in samples]),
    )


def make_all_cases() -> Cases:
    jobs = [
        (dataset, scenario)
        for dataset in DATASETS.values()
        for scenario in SCENARIOS[: MAX_SCENARIO_COUNTS.get(dataset.name)]
    ]
    for dataset, scenario in jobs:
        if not (get_case_directory(dataset, scenario) / "labels").exists():
            write_inputs(dataset, scenario)
    with ThreadPoolExecutor(os.cpu_count()) as executor:
        parts = list(executor.map(make_cases, *zip(*jobs, strict=True)))
    return Cases(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Cases)))
