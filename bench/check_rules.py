"""Checks each threshold rule and metric against NumPy and scikit-learn, on simulated species.

Only the scores come from rangekit, by `predict`; everything else is recomputed, including random samples.
SINR gives distinct scores, and hulls and buffers give many ties. The reference data are first complete, as
JSON, and then partial.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import h3.api.basic_int as h3
import numpy as np
import pandas as pd
import pyogrio.raw
import shapely
from numpy.typing import NDArray
from run import PROGRAM
from sklearn import metrics

SPECIES_COUNT, RECORD_COUNT, RESOLUTION, SEED = 8, 3000, 4, 1
MODEL_OPTIONS = {
    "sinr": "--width 32 --blocks 1 --epochs 10 --batch-size 64 --learning-rate 0.01 --positive-weight 8",
    "buffer": "--buffer-km 400",
    "hull": "",
}
SPLITMIX_INCREMENT = np.uint64(0x9E3779B97F4A7C15)
FloatArray = NDArray[np.float64]
BoolArray = NDArray[np.bool_]
IntArray = NDArray[np.int64]


def compute_splitmix64(state: int, steps: IntArray) -> NDArray[np.uint64]:
    bits = np.uint64(state) + steps.astype(np.uint64) * SPLITMIX_INCREMENT
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


def generate_uniforms(name: str, purpose: str, indexes: IntArray) -> FloatArray:
    """Returns the values in [0, 1) at `indexes` of rangekit's random stream for `name` and `purpose`."""
    state, first = SEED, np.array([1])
    for byte in f"{name}\0{purpose}\0".encode():
        state = int(compute_splitmix64(int(compute_splitmix64(state, first)[0]) ^ byte, first)[0])
    return np.asarray((compute_splitmix64(state, indexes + 1) >> np.uint64(11)) * 2.0**-53, np.float64)


def shuffle_items(items: IntArray, purpose: str) -> IntArray:
    items = items.copy()
    for count, uniform in zip(
        range(len(items), 1, -1), generate_uniforms("", purpose, np.arange(len(items))), strict=False
    ):
        swap_index = int(uniform * count)
        items[count - 1], items[swap_index] = items[swap_index], items[count - 1]
    return items


def compute_cell_ids(cells: IntArray) -> IntArray:
    """Converts H3 indexes to rangekit's dense ids: the base cell, then a base-7 digit per resolution."""
    cell_ids = cells >> 45 & 127
    for level in range(1, RESOLUTION + 1):
        cell_ids = 7 * cell_ids + (cells >> (45 - 3 * level) & 7)
    return cell_ids


def select_lowest_optimal_threshold(candidate_thresholds: FloatArray, objective_values: FloatArray) -> float:
    return float(candidate_thresholds[objective_values >= objective_values.max() - 1e-12].min())


def find_max_f1_threshold(is_present: BoolArray, scores: FloatArray) -> float:
    if not is_present.any():
        return np.nan
    precision, recall, candidate_thresholds = metrics.precision_recall_curve(is_present, scores)
    return select_lowest_optimal_threshold(
        candidate_thresholds, (2 * precision * recall / np.maximum(precision + recall, 1e-300))[:-1]
    )


def compute_f1(is_present: BoolArray, scores: FloatArray, threshold: float) -> float:
    in_range = scores >= threshold
    return float(2 * (in_range & is_present).sum() / (in_range.sum() + is_present.sum()))


@dataclass
class GlobalGrid:
    cell_ids: IntArray  # ascending
    record_counts: pd.DataFrame  # records by cell and species

    @cached_property
    def background_cells(self) -> IntArray:
        sampled_ids = (generate_uniforms("", "random cells", np.arange(30_000)) * 122 * 7**RESOLUTION).astype(
            int
        )
        return np.searchsorted(self.cell_ids, pd.unique(sampled_ids[np.isin(sampled_ids, self.cell_ids)]))

    def compute_thresholds(self, name: str, scores: FloatArray) -> Iterator[tuple[str, float]]:
        species_counts, total_counts = (
            self.record_counts[name].to_numpy(),
            self.record_counts.sum(axis=1).to_numpy(),
        )
        presence_scores = scores[species_counts > 0]

        def label_scores(cells: IntArray) -> tuple[BoolArray, FloatArray]:
            combined_scores = np.concatenate([presence_scores, scores[cells]])
            return np.arange(len(combined_scores)) < len(presence_scores), combined_scores

        yield "fixed:0.3", float(np.float32(0.3))
        yield "lpt", presence_scores.min()
        yield "lpt-r", float(np.percentile(presence_scores, 5))
        yield "lpt-r:12.5", float(np.percentile(presence_scores, 12.5))
        yield "p10", np.sort(presence_scores)[len(presence_scores) // 10]
        yield "mean", scores[self.background_cells[:10_000]].mean()
        false_positive_rates, sensitivities, candidate_thresholds = metrics.roc_curve(
            *label_scores(self.background_cells[:10_000]), drop_intermediate=False
        )
        yield (
            "max-sss",
            select_lowest_optimal_threshold(candidate_thresholds, sensitivities - false_positive_rates),
        )
        yield (
            "equal-ss",
            select_lowest_optimal_threshold(
                candidate_thresholds, -np.abs(sensitivities - (1 - false_positive_rates))
            ),
        )
        absence_cells = self.background_cells[species_counts[self.background_cells] == 0]
        yield "random:5x", find_max_f1_threshold(*label_scores(absence_cells[: 5 * len(presence_scores)]))
        yield "random:10000", find_max_f1_threshold(*label_scores(absence_cells[:10_000]))
        recorded_cells = shuffle_items(np.flatnonzero(total_counts), "recorded cells")
        yield (
            "random",
            find_max_f1_threshold(
                *label_scores(recorded_cells[species_counts[recorded_cells] == 0][: len(presence_scores)])
            ),
        )
        min_record_count = np.percentile(
            total_counts[species_counts > 0] / species_counts[species_counts > 0], 95
        )
        target_group_cells = np.flatnonzero((species_counts == 0) & (total_counts >= min_record_count))
        yield (
            "target",
            find_max_f1_threshold(*label_scores(target_group_cells)) if len(target_group_cells) else np.nan,
        )


class Checker:
    def __init__(self, directory: Path) -> None:
        self.directory, self.check_count, self.failure_count = directory, 0, 0

    def run_rangekit(self, arguments: str) -> None:
        subprocess.run(
            [PROGRAM, *arguments.split(), "-q", "--force"],
            cwd=self.directory,
            check=True,
            stdout=subprocess.DEVNULL,
        )

    def expect_close(self, label: str, actual: float, expected: float, tolerance: float = 1e-5) -> None:
        self.check_count += 1
        if not np.isclose(actual, expected, rtol=tolerance, atol=1e-30, equal_nan=True):
            self.failure_count += 1
            print(f"{label}: rangekit {actual}, expected {expected}")

    def compare_rules(self, options: str) -> pd.DataFrame:
        self.run_rangekit(
            f"compare occurrences.csv --fitted model --mask none --resolution {RESOLUTION} -o out {options}"
        )
        table = pd.read_csv(self.directory / "out" / "rules_by_species.csv", index_col=["rule", "species"])
        return table.astype({"threshold": np.float32, "oracle_threshold": np.float32})

    def check_metrics(self, label: str, row: pd.Series, is_present: BoolArray, scores: FloatArray) -> None:
        """Checks the precision, recall and F1 of `row`, at the threshold in `row`."""
        in_range = scores >= row["threshold"]
        is_relevant = in_range | is_present  # true negatives affect none of the three metrics
        expected = metrics.precision_recall_fscore_support(
            is_present[is_relevant], in_range[is_relevant], average="binary", zero_division=np.nan
        )
        for column, value in zip(("precision", "recall", "f1"), expected, strict=False):
            self.expect_close(f"{label}: {column}", row[column], value)

    def check_truth(
        self, grid: GlobalGrid, scores: pd.DataFrame, path: str, truth: dict[str, tuple[IntArray, BoolArray]]
    ) -> None:
        """Checks every rule. `truth` maps each species to its surveyed cells and their presence flags."""
        expected_thresholds = {
            name: dict(grid.compute_thresholds(name, scores[name].to_numpy())) for name in truth
        }
        record_rules = [rule for rule in next(iter(expected_thresholds.values())) if rule != "random"]
        expert_map_rules = "oracle,single-best,subsample:5,subsample:10,learned-forest,learned-mlp"
        recorded_cell_results = self.compare_rules(f"--truth {path} --rules random --absence-cells recorded")
        table = pd.concat(
            [
                recorded_cell_results,
                self.compare_rules(f"--truth {path} --rules {','.join(record_rules)},{expert_map_rules}"),
            ]
        )
        surveys = {
            name: (is_present, scores[name].to_numpy()[cells]) for name, (cells, is_present) in truth.items()
        }
        candidate_thresholds = np.linspace(0, 1, 20).astype(np.float32).astype(float)
        single_best_threshold = select_lowest_optimal_threshold(
            candidate_thresholds,
            np.array(
                [
                    sum(compute_f1(*survey, candidate) for survey in surveys.values())
                    for candidate in candidate_thresholds
                ]
            ),
        )
        training_species = shuffle_items(np.arange(len(truth)), "taught species")[: len(truth) * 3 // 4]
        for species_index, (name, (is_present, survey_scores)) in enumerate(surveys.items()):
            oracle_threshold = find_max_f1_threshold(is_present, survey_scores)
            for rule, threshold in {
                **expected_thresholds[name],
                "oracle": oracle_threshold,
                "single-best": single_best_threshold,
            }.items():
                self.expect_close(f"{name}: {rule}", table.loc[(rule, name), "threshold"], threshold, 2e-7)
                self.check_metrics(f"{name}: {rule}", table.loc[(rule, name)], is_present, survey_scores)
            row, oracle_f1 = table.loc[("lpt", name)], compute_f1(is_present, survey_scores, oracle_threshold)
            self.expect_close(
                f"{name}: AP",
                row["average_precision"],
                metrics.average_precision_score(is_present, survey_scores),
            )
            self.expect_close(
                f"{name}: distance",
                row["oracle_distance"],
                compute_f1(is_present, survey_scores, row["threshold"]) - oracle_f1,
            )
            uniform_percents = 100 * generate_uniforms(name, "truth sample", grid.cell_ids[truth[name][0]])
            for percent in (5, 10):
                row, is_sampled = table.loc[(f"subsample:{percent}", name)], uniform_percents < percent
                self.expect_close(
                    f"{name}: subsample",
                    row["threshold"],
                    find_max_f1_threshold(is_present[is_sampled], survey_scores[is_sampled]),
                    2e-7,
                )
                self.check_metrics(
                    f"{name}: subsample", row, is_present[~is_sampled], survey_scores[~is_sampled]
                )
            for rule in ("learned-forest", "learned-mlp"):
                row = table.loc[(rule, name)]
                self.expect_close(
                    f"{name}: {rule} is not evaluated", np.isnan(row["f1"]), species_index in training_species
                )
                if species_index not in training_species:
                    self.check_metrics(f"{name}: {rule}", row, is_present, survey_scores)


def write_reference_data(
    directory: Path, points: pd.DataFrame
) -> dict[str, dict[str, tuple[IntArray, BoolArray]]]:
    _, _, shapes, (names,) = pyogrio.raw.read(directory / "ranges.gpkg", layer="ranges", columns=["species"])
    range_masks = {
        name: shapely.contains_xy(shapely.from_wkb(shape), points.to_numpy())
        for name, shape in sorted(zip(names, shapes, strict=True))
    }
    range_masks = {name: is_in_range for name, is_in_range in range_masks.items() if is_in_range.sum() > 2}
    presence = {name: np.flatnonzero(is_in_range).tolist() for name, is_in_range in range_masks.items()}
    (directory / "truth.json").write_text(
        json.dumps({"locs": points.to_numpy().tolist(), "taxa_presence": presence})
    )
    rng = np.random.default_rng(SEED)
    surveyed_cells = {
        name: np.flatnonzero(rng.random(len(points)) < np.where(is_in_range, 0.9, 0.05))
        for name, is_in_range in range_masks.items()
    }
    rows = [
        points.iloc[cells].assign(species=name, present=range_masks[name][cells] * 1)
        for name, cells in surveyed_cells.items()
    ]
    pd.concat(rows).sample(frac=1, random_state=SEED).to_csv(directory / "truth.csv", index=False)
    return {
        "truth.json": {
            name: (np.arange(len(points)), is_in_range) for name, is_in_range in range_masks.items()
        },
        "truth.csv": {name: (cells, range_masks[name][cells]) for name, cells in surveyed_cells.items()},
    }


def check_all_models(checker: Checker) -> None:
    directory = checker.directory
    checker.run_rangekit(f"simulate --species {SPECIES_COUNT} --records {RECORD_COUNT} -o .")
    cells = np.sort(np.concatenate([h3.cell_to_children(base, RESOLUTION) for base in h3.get_res0_cells()]))
    points = pd.DataFrame(
        [h3.cell_to_latlng(cell)[::-1] for cell in cells.tolist()], columns=["longitude", "latitude"]
    )
    points.to_csv(directory / "points.csv")
    records = (
        pd.read_csv(directory / "occurrences.csv")
        .groupby("species")
        .head(1000)[["species", "longitude", "latitude"]]
    )
    records.to_csv(directory / "occurrences.csv", index=False)
    record_cells = [
        h3.latlng_to_cell(y, x, RESOLUTION)
        for x, y in zip(records["longitude"], records["latitude"], strict=True)
    ]
    grid = GlobalGrid(
        compute_cell_ids(cells),
        pd.crosstab(np.array(record_cells), records["species"]).reindex(cells, fill_value=0),
    )
    truths = write_reference_data(directory, points)
    for model, options in MODEL_OPTIONS.items():
        checker.run_rangekit(f"fit occurrences.csv --model {model} {options} -o model")
        checker.run_rangekit("predict model --points points.csv --mask none -o scores.csv")
        scores = pd.read_csv(directory / "scores.csv").astype(np.float32).astype(float)
        for path, truth in truths.items():
            checker.check_truth(grid, scores, path, truth)
        print(
            f"After {model}: {checker.check_count} values checked, {checker.failure_count} differ.",
            flush=True,
        )


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        checker = Checker(Path(directory))
        check_all_models(checker)
    sys.exit(checker.failure_count > 0)


if __name__ == "__main__":
    main()
