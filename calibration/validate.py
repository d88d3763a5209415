"""Measures the default model on species, and on whole data sets, that its calibration was not fitted on.

Each figure comes from running `map` in a copy of the program that is linked with another calibration.
"""

import os
from collections.abc import Iterator

import numpy as np
import pandas as pd
from cases import Cases, make_all_cases
from expert_maps import (
    BUILD,
    DATASETS,
    FOLD_COUNT,
    ROOT,
    WORK_DIRECTORY,
    Dataset,
    add_gross_errors,
    get_data_directory,
    get_fold,
    read_ranges,
    run_command,
    subsample_records,
)
from fit import fit_all, write_source
from numpy.typing import NDArray
from scores import score_ranges

# These small data sets are subsampled several times, to reduce the sampling error.
SPARSE_DATASETS = ["inat", "vipers"]
SPARSE_SAMPLE_COUNT = 3
REAL_DATASETS = [dataset for dataset in DATASETS.values() if dataset.name != "simulated"]


def build_trial_program(cases: Cases, is_training: NDArray[np.bool_]) -> None:
    write_source(fit_all(cases, is_training), BUILD / "trial_calibration.c")
    os.environ["PATH"] += os.pathsep + str(ROOT / ".env/bin")
    run_command("cmake", "--build", BUILD, "--target", "calibration-trial", "--", "--quiet")


def map_and_score(
    dataset: Dataset, trial: str, species: list[str], records: pd.DataFrame | None = None, *options: object
) -> pd.DataFrame:
    """Maps `species` from `records`, or else from the data set's own file."""
    path, output = dataset.records_path, WORK_DIRECTORY / "maps"
    if records is not None:
        records.to_csv(path := WORK_DIRECTORY / "records.csv", index=False)
    recorded = set(dataset.records.species)
    (WORK_DIRECTORY / "species").write_text("\n".join(name for name in species if name in recorded))
    selection = f"--species=@{WORK_DIRECTORY / 'species'}"
    run_command(
        BUILD / "calibration-trial", "map", path, selection, *options, "--no-report", "-qo", output, "--force"
    )
    is_default_model = not any(str(option).startswith("--model") for option in options)
    ranges = read_ranges(output / "ranges.gpkg", dataset.layer if is_default_model else "ranges")
    statuses = pd.read_csv(output / "species.csv", usecols=["species", "status", "expected_f1"])
    return (
        score_ranges(ranges, dataset, species)
        .merge(statuses, "left")
        .assign(dataset=dataset.name, trial=trial)
    )


def validate_species(cases: Cases) -> Iterator[pd.DataFrame]:
    for fold in range(FOLD_COUNT):
        build_trial_program(cases, cases.fold != fold)
        for dataset in REAL_DATASETS:
            random = np.random.default_rng(fold)
            species = [name for name in dataset.ranges if get_fold(name) == fold]
            yield map_and_score(dataset, "default", species)
            yield map_and_score(
                dataset, "WorldClim", species, None, "--layers", get_data_directory() / "worldclim"
            )
            yield map_and_score(
                dataset, "3% errors", species, add_gross_errors(dataset.records, 0.03, random)
            )
            for _ in range(SPARSE_SAMPLE_COUNT if dataset.name in SPARSE_DATASETS else 1):
                records = subsample_records(dataset.records, 5, 19, random)
                yield map_and_score(dataset, "5 to 19 records", species, records)


def print_area_continuity() -> None:
    """Prints the median factor by which a fifth record changes the area, with the shipped calibration."""
    for dataset in REAL_DATASETS:
        shuffled = dataset.records[dataset.records.species.isin(dataset.ranges)].sample(
            frac=1, random_state=0
        )
        areas = []
        for count in (4, 5):
            path, output = WORK_DIRECTORY / "records.csv", WORK_DIRECTORY / "maps"
            shuffled.groupby("species").head(count).to_csv(path, index=False)
            run_command(BUILD / "rangekit", "map", path, "--no-report", "-qo", output, "--force")
            areas.append(pd.read_csv(output / "species.csv").area_km2)
        print(f"{dataset.name}: {np.exp(np.log(areas[1] / areas[0]).abs().median()):.2f} from 4 records to 5")


def validate_datasets(cases: Cases) -> Iterator[pd.DataFrame]:
    for dataset in REAL_DATASETS:
        build_trial_program(cases, cases.dataset != dataset.name)
        species = list(dataset.ranges)
        yield map_and_score(dataset, "data set held out", species)
        for model in ("hull", "buffer"):
            yield map_and_score(dataset, model, species, None, f"--model={model}")


def print_summary(scores: pd.DataFrame) -> None:
    print("Mean F1")
    print(scores.pivot_table("f1", "trial", "dataset", sort=False).round(1).to_string())
    default = scores[scores.trial == "default"].assign(is_ok=lambda rows: 100 * (rows.status == "ok"))
    groups = default.groupby("dataset", sort=False)
    last_fold = default[default.species.map(get_fold) == FOLD_COUNT - 1]
    summary = {
        "F1 of the last fold": last_fold.groupby("dataset").f1.mean(),
        "standard error": groups.f1.sem(),
        "precision": groups.precision.mean(),
        "recall": groups.recall.mean(),
        "median area ratio": groups.area_ratio.median(),
        "rank correlation of expected_f1": groups.apply(
            lambda rows: rows.f1.corr(rows.expected_f1, "spearman")
        ),
        "% ok with F1 under 50": default[default.f1 < 50].groupby("dataset").is_ok.mean(),
        "% ok with F1 over 70": default[default.f1 > 70].groupby("dataset").is_ok.mean(),
    }
    print(pd.DataFrame(summary).T.round(2).to_string())


if __name__ == "__main__":
    all_cases = make_all_cases()
    all_scores = pd.concat([*validate_species(all_cases), *validate_datasets(all_cases)], ignore_index=True)
    all_scores.to_csv(WORK_DIRECTORY / "scores.csv", index=False)
    print_summary(all_scores)
    print_area_continuity()
