"""Times thresholds, F1 and the oracle against the method of Dorm et al. (2024) in NumPy and pandas.

    rules.py RECORDS [TRUTH] [--model FILE]

Both implementations use one thread and the same SINR model, and start with the records and the expert ranges'
cells in memory. Times are CPU time per species, and exclude the encoder, whose features all species share.
The baseline keeps a table of the recorded cells, scores one species at a time, and uses scikit-learn's
metrics.
"""

import argparse
import json
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import h3.api.numpy_int as h3
import numpy as np
import pandas as pd
import pyogrio.raw
import recipe
import shapely
import torch
import torch_sinr
from numpy.typing import NDArray
from sklearn.metrics import f1_score, precision_recall_curve
from threadpoolctl import threadpool_limits

BUILD_DIRECTORY = Path(__file__).resolve().parent.parent / "build"
TIMED_SPECIES_COUNT = 8
FloatArray = NDArray[np.float32]


def load_model(path: Path) -> tuple[torch_sinr.Sinr, list[str]]:
    content = path.read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    header = json.loads(content[8:start])
    names = json.loads(header["__metadata__"]["species"])
    model = torch_sinr.Sinr(len(names)).eval().requires_grad_(False)
    for name, tensor in model.state_dict().items():
        first, end = header[name]["data_offsets"]
        values = np.frombuffer(content[start + first : start + end], np.float32)
        tensor.copy_(torch.tensor(values).reshape(tensor.shape))
    return model, names


def compute_features(model: torch_sinr.Sinr, points: torch.Tensor) -> FloatArray:
    features = np.empty((len(points), torch_sinr.WIDTH), np.float32)
    for first in range(0, len(points), recipe.CELLS_PER_BLOCK):
        block = slice(first, first + recipe.CELLS_PER_BLOCK)
        features[block] = model.feats(torch_sinr.encode_coordinates(points[block])).numpy()
    return features


def compute_scores(features: FloatArray, head: FloatArray) -> FloatArray:
    return 1 / (1 + np.exp(np.minimum(-(features @ head), 80)))


def find_max_f1(is_present: NDArray[np.bool_], scores: FloatArray) -> tuple[float, float]:
    """Returns the threshold that maximizes F1, and that F1."""
    precision, recall, candidate_thresholds = precision_recall_curve(is_present, scores)
    f1 = (2 * precision * recall / np.maximum(precision + recall, 1e-30))[:-1]
    return float(candidate_thresholds[f1.argmax()]), float(f1.max())


@dataclass
class BaselineThresholdSelector:
    records: pd.DataFrame  # species and cell
    total_counts: pd.Series  # records by cell
    features: FloatArray  # encoder features of those cells

    def build_cell_table(self, species: int, head: FloatArray) -> pd.DataFrame:
        species_counts = self.records["cell"][self.records["species"] == species].value_counts()
        species_counts = species_counts.reindex(self.total_counts.index, fill_value=0)
        return pd.DataFrame(
            {
                "total_count": self.total_counts,
                "species_count": species_counts,
                "score": compute_scores(self.features, head),
            }
        )

    def select_threshold(self, rule: str, species: int, head: FloatArray) -> float:
        table = self.build_cell_table(species, head)
        presences, is_absent = table[table["species_count"] > 0], table["species_count"] == 0
        if rule == "lpt-r":
            return float(np.percentile(presences["score"], recipe.PERCENTILE))
        if rule == "random":
            absences = table[is_absent].sample(min(len(presences), is_absent.sum()))
        else:
            absences = table[
                is_absent
                & (
                    table["total_count"]
                    >= np.percentile(presences["total_count"] / presences["species_count"], 95)
                )
            ]
        labelled_cells = pd.concat([presences, absences])
        return find_max_f1(
            labelled_cells["species_count"].to_numpy() > 0, labelled_cells["score"].to_numpy()
        )[0]


def print_speedup(title: str, rangekit_seconds: float, baseline_seconds: float, target_speedup: int) -> None:
    print(
        f"{title}: rangekit {1e3 * rangekit_seconds:#.3g} ms, baseline {1e3 * baseline_seconds:#.3g} ms",
        end="",
    )
    print(f": {baseline_seconds / rangekit_seconds:.1f} times as fast (target {target_speedup})", flush=True)


def time_thresholds(
    model: torch_sinr.Sinr, records: recipe.Records, rangekit_timings: dict[str, float]
) -> list[float]:
    """Prints the speed-up of each rule, and returns each species' LPT-R threshold."""
    species_count, heads = len(records.names), model.class_emb.weight.numpy()
    points = records.points.tolist()
    start = time.process_time()
    cells = [h3.latlng_to_cell(y, x, recipe.PRESENCE_RESOLUTION) for x, y in points]
    binning_seconds = time.process_time() - start
    table = pd.DataFrame({"species": records.species.numpy(), "cell": cells})
    total_counts = table["cell"].value_counts()
    baseline = BaselineThresholdSelector(
        table, total_counts, compute_features(model, recipe.get_cell_centres(total_counts.index.tolist()))
    )
    print(
        f"{species_count} species in {len(total_counts)} cells."
        f" Binning their records is part of each rule's time."
    )
    for rule in ("random", "target", "lpt-r"):
        start = time.process_time()
        thresholds = [baseline.select_threshold(rule, species, head) for species, head in enumerate(heads)]
        baseline_seconds = (time.process_time() - start) / species_count
        print_speedup(
            f"Threshold by {rule}",
            rangekit_timings[rule],
            baseline_seconds + binning_seconds / species_count,
            50,
        )
    return thresholds


def time_metrics(
    model: torch_sinr.Sinr, thresholds: dict[str, tuple[int, float]], truth: Path
) -> NDArray[np.float64]:
    """Returns a row per timed species: the seconds for scoring, F1 and the oracle, and the oracle's F1."""
    cells = np.concatenate([h3.cell_to_children(base, recipe.MAP_RESOLUTION) for base in h3.get_res0_cells()])
    points = recipe.get_cell_centres(cells.tolist())
    features = compute_features(model, points)
    _, _, shapes, (names,) = pyogrio.raw.read(truth, layer="ranges", columns=["species"])
    rows = []
    for name, shape in sorted(pair for pair in zip(names, shapes, strict=True) if pair[0] in thresholds)[
        :TIMED_SPECIES_COUNT
    ]:
        is_present = shapely.contains_xy(shapely.from_wkb(shape), points.numpy())
        species, threshold = thresholds[name]
        timestamps = [time.process_time()]
        scores = compute_scores(features, model.class_emb.weight[species].numpy())
        timestamps.append(time.process_time())
        f1_score(is_present, scores >= threshold)
        timestamps.append(time.process_time())
        _, oracle = find_max_f1(is_present, scores)
        rows.append([*np.diff([*timestamps, time.process_time()]), oracle])
    return np.array(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("records", type=Path)
    parser.add_argument("truth", type=Path, nargs="?", help="without it, only thresholds are timed")
    parser.add_argument("--model", type=Path, help="SINR with the published settings (default: fit it)")
    options = parser.parse_args()
    truth = [options.truth] if options.truth else []
    with tempfile.TemporaryDirectory() as directory:
        path = options.model or Path(directory) / "model.safetensors"
        if not options.model:
            subprocess.run(
                [BUILD_DIRECTORY / "rangekit", "fit", options.records, "--model=sinr", "-qo", path],
                check=True,
            )
        rangekit_timings = json.loads(
            subprocess.check_output([BUILD_DIRECTORY / "bench-rule_timer", path, options.records, *truth])
        )
        model, names = load_model(path)

    torch.set_num_threads(1)
    with threadpool_limits(1):
        thresholds = time_thresholds(model, recipe.read_records(options.records), rangekit_timings)
        if not truth:
            return
        rows = time_metrics(model, dict(zip(names, enumerate(thresholds), strict=True)), options.truth)
    scoring_seconds, f1_seconds, oracle_seconds, _ = np.median(rows, axis=0)
    print_speedup("F1 at resolution 5", rangekit_timings["f1"], scoring_seconds + f1_seconds, 20)
    print_speedup("Oracle at resolution 5", rangekit_timings["oracle"], scoring_seconds + oracle_seconds, 20)
    print_speedup(
        "Both, from the same scores",
        rangekit_timings["oracle"],
        scoring_seconds + f1_seconds + oracle_seconds,
        20,
    )
    max_difference = np.abs(rows[:, -1] - rangekit_timings["oracle_f1"][: len(rows)]).max()
    print(f"The oracle's F1 of the {len(rows)} timed species differs by at most {max_difference:.1g}.")


if __name__ == "__main__":
    main()
