"""Prints the accuracy of the per-species models on the data in $RANGEKIT_DATA, as Markdown tables.

surveys: fits on the NCEAS presences, and evaluates on its independent surveys, with the baselines' scores.
folds: stratified random 5-fold cross-validation on the same presences and background, on every third species.
cells: the protocol of Johnson et al. (2012), with every unrecorded raster cell as an absence, on nine vipers.
"""

import argparse
import csv
import gzip
import os
import statistics
import tempfile
from collections import Counter
from pathlib import Path

from run import PROGRAM, measure_command

CATEGORICAL = {"CAN": "ontveg", "NSW": "vegsys", "NZ": "age,toxicats", "SWI": "calc"}
METRICS = ("auroc", "aupr", "corr")
PAPER_MODELS = ["maxent", "forest", "forest-smote", "hddt", "c45", "cart", "logistic", "bayes"]
BASELINES = {
    "ensemble": "ensemble_mean_tgb",
    "maxent": "maxent_jar",
    "forest-balanced": "ranger_downsampled",
    "forest": "weka_rf",
    "forest-smote": "weka_smote_rf",
    "hddt": "weka_j48_unpruned_laplace",
    "c45": "weka_j48_unpruned_laplace",
    "cart": "weka_simplecart",
    "logistic": "weka_logistic",
    "bayes": "weka_naivebayes",
}

Row = dict[str, str]


def read_rows(path: Path) -> list[Row]:
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as file:
        return list(csv.DictReader(file))


def run_rangekit(*arguments: str | Path) -> float:
    """Runs the program on one thread, and returns its CPU seconds."""
    return measure_command(PROGRAM, *arguments, "--force", "--quiet", "--threads", "1").cpu_seconds


def format_mean(rows: list[Row], metric: str) -> str:
    return f"{statistics.mean(float(row[metric]) for row in rows if row[metric] not in ('NA', '')):.4f}"


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|" + "---|" * len(cells))


def build_training_arguments(disdat_directory: Path, region: str) -> list[str | Path]:
    categorical_options = ["--categorical", CATEGORICAL[region]] if region in CATEGORICAL else []
    directory = disdat_directory / region
    return [
        directory / "presences.csv.gz",
        "--background",
        directory / "background.csv.gz",
        *categorical_options,
    ]


def evaluate_on_surveys(disdat_directory: Path, model: str, work_directory: Path) -> tuple[list[Row], float]:
    """Returns the metrics of the species that have surveys, and the CPU seconds to fit and predict all."""
    species = read_rows(disdat_directory / "species.csv")
    model_path, output_path = work_directory / "model.safetensors", work_directory / "table.csv"
    scores: list[Row] = []
    seconds = 0.0
    for region in sorted({row["region"] for row in species}):
        options: list[str | Path] = [
            "--model",
            model,
            "--groups",
            disdat_directory / "species.csv",
            "-o",
            model_path,
        ]
        seconds += run_rangekit("fit", *build_training_arguments(disdat_directory, region), *options)
        region_species = [row for row in species if row["region"] == region]
        for survey_name in sorted({row["survey_file"] for row in region_species}):
            survey = disdat_directory / region / survey_name
            species_names = ",".join(
                row["species"] for row in region_species if row["survey_file"] == survey_name
            )
            seconds += run_rangekit(
                "predict", model_path, "--points", survey, "--species", species_names, "-o", output_path
            )
            run_rangekit(
                "evaluate", model_path, "--truth", survey, "--species", species_names, "-o", output_path
            )
            scores += read_rows(output_path)
    return scores, seconds


def benchmark_surveys(data_directory: Path, models: list[str] | None, work_directory: Path) -> None:
    disdat_directory = data_directory / "disdat"
    baseline_scores = read_rows(disdat_directory / "peer_scores.csv")
    print_header(
        "Model", "AUROC", "AUPR", "CORR", "CPU s", "Baseline", "Species", "Baseline AUROC", "rangekit AUROC"
    )
    for model in models or BASELINES:
        scores, seconds = evaluate_on_surveys(disdat_directory, model, work_directory)
        evaluated_species = {row["species"] for row in scores}
        baseline_rows = [
            row
            for row in baseline_scores
            if row["method"] == BASELINES[model] and row["species"] in evaluated_species
        ]
        baseline_species = {row["species"] for row in baseline_rows}
        rangekit_auroc = format_mean([row for row in scores if row["species"] in baseline_species], "auroc")
        means = (format_mean(scores, metric) for metric in METRICS)
        print_row(
            model,
            *means,
            f"{seconds:.1f}",
            BASELINES[model],
            str(len(baseline_rows)),
            format_mean(baseline_rows, "auroc"),
            rangekit_auroc,
        )


def cross_validate(
    arguments: list[str | Path], names: list[str], models: list[str], work_directory: Path
) -> list[Row]:
    options = ["--folds", "random", "--models", ",".join(models), "--species", ",".join(names)]
    run_rangekit("compare", *arguments, *options, "-o", work_directory)
    return read_rows(work_directory / "scores.csv")


def print_means(scores: list[Row], models: list[str]) -> None:
    print_header("Model", "AUROC", "AUPR", "CORR")
    for model in models:
        model_rows = [row for row in scores if row["model"] == model]
        print_row(model, *(format_mean(model_rows, metric) for metric in METRICS))


def benchmark_folds(data_directory: Path, models: list[str] | None, work_directory: Path) -> None:
    species = read_rows(data_directory / "disdat" / "species.csv")[::3]
    scores: list[Row] = []
    for region in sorted({row["region"] for row in species}):
        names = [row["species"] for row in species if row["region"] == region]
        arguments = build_training_arguments(data_directory / "disdat", region)
        scores += cross_validate(arguments, names, models or PAPER_MODELS, work_directory)
    print_means(scores, models or PAPER_MODELS)


def benchmark_cells(data_directory: Path, models: list[str] | None, work_directory: Path) -> None:
    records = data_directory / "vipers" / "occurrences.csv.gz"
    names = [name for name, _ in Counter(row["species"] for row in read_rows(records)).most_common(9)]
    arguments: list[str | Path] = [records, "--layers", data_directory / "worldclim", "--background", "all"]
    print_means(
        cross_validate(arguments, names, models or PAPER_MODELS, work_directory), models or PAPER_MODELS
    )


def main() -> None:
    benchmarks = {"surveys": benchmark_surveys, "folds": benchmark_folds, "cells": benchmark_cells}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", nargs="?", choices=benchmarks, default="surveys")
    parser.add_argument("--models", nargs="+", choices=BASELINES)
    options = parser.parse_args()
    if "RANGEKIT_DATA" not in os.environ:
        print("Skipped: RANGEKIT_DATA does not name the directory of benchmark data.")
        return
    with tempfile.TemporaryDirectory() as work_directory:
        benchmarks[options.part](Path(os.environ["RANGEKIT_DATA"]), options.models, Path(work_directory))


if __name__ == "__main__":
    main()
