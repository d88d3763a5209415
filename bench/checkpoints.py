"""Checks tools/convert_sinr.py on files in the published layout, with random content.

A converted checkpoint must give PyTorch's scores to 1e-5, with and without layers.
"""

import pickle
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from run import PROGRAM
from sinr_fixtures import CONVERTER, get_taxon_name, run_command, write_checkpoint
from torch import Tensor
from torch_sinr import encode_coordinates, sample_random_points

TOLERANCE = 1e-5
TAXON_IDS = list(range(3, 2000, 19))
# Smaller than the published grid, and spatially uncorrelated, so that any grid offset changes the scores.
HEIGHT, WIDTH, LAYER_COUNT = 216, 432, 20


def write_layers(path: Path) -> Tensor:
    layers = torch.randn(HEIGHT, WIDTH, LAYER_COUNT).half()
    layers[torch.rand(HEIGHT, WIDTH) < 0.3] = torch.nan
    np.save(path, layers.numpy())
    return layers


def sample_layers(layers: Tensor, points: Tensor) -> Tensor:
    image = layers.double().nan_to_num().permute(2, 0, 1)[None]
    grid = (points / torch.tensor([180, -90]))[None, None]
    return torch.nn.functional.grid_sample(image, grid, align_corners=True)[0, :, 0].T.float()


@torch.no_grad()
def check_checkpoint(directory: Path, encoding: str) -> bool:
    edge_points = torch.tensor([[-180, 90], [179.999, -90], [-179.999, 0], [0, 89.999]])
    points = torch.cat([sample_random_points(3000), edge_points]).double()
    inputs = [] if encoding == "env" else [encode_coordinates(points)]
    converter_options: list[object] = []
    rangekit_options: list[object] = []
    if encoding != "sin_cos":
        inputs.append(sample_layers(write_layers(directory / "layers.npy"), points))
        converter_options = ["--layers", directory / "layers.npy", "--layers-out", directory / "layers.tif"]
        rangekit_options = ["--layers", directory / "layers.tif"]
    features = torch.cat(inputs, dim=1)
    expected = write_checkpoint(directory, TAXON_IDS, encoding, features.shape[1])(features).numpy()

    model_path, points_path, scores_path = (
        directory / "model.safetensors",
        directory / "points.csv",
        directory / "scores.csv",
    )
    run_command(
        *CONVERTER,
        directory / "model.pt",
        "-o",
        model_path,
        "--taxa",
        directory / "taxa.json",
        "--force",
        *converter_options,
    )
    pd.DataFrame(points.numpy(), columns=["longitude", "latitude"]).to_csv(points_path)
    run_command(
        PROGRAM,
        "predict",
        model_path,
        "--points",
        points_path,
        "-o",
        scores_path,
        "--force",
        *rangekit_options,
    )
    max_error = np.abs(
        pd.read_csv(scores_path)[[get_taxon_name(taxon) for taxon in TAXON_IDS]].to_numpy() - expected
    ).max()
    print(f"{encoding}: {expected.size} scores from {expected.min():.3f} to {expected.max():.3f}", end="")
    print(f" differ by at most {max_error:.1e} (tolerance {TOLERANCE:g})")
    return bool(max_error <= TOLERANCE)


def check_truth_conversion(directory: Path) -> bool:
    truth: Any = {
        "taxa": np.array([22, 3]),
        "obs_locs": np.array([[10.5, 50], [-70.25, -3], [100, 4]], np.float32),
        "loc_indices_per_species": [[2, 0], [np.int64(1)]],
        "labels_per_species": [np.array([0, 1]), [1]],
    }
    np.save(directory / "snt.npy", truth)
    run_command(
        *CONVERTER, directory / "snt.npy", "-o", directory / "snt.csv.gz", "--taxa", directory / "taxa.json"
    )
    expected_rows = [
        [get_taxon_name(22), 100, 4, 0],
        [get_taxon_name(22), 10.5, 50, 1],
        [get_taxon_name(3), -70.25, -3, 1],
    ]
    is_equal = pd.read_csv(directory / "snt.csv.gz").to_numpy().tolist() == expected_rows
    print(f"snt_res_5.npy: rows {'match' if is_equal else 'DIFFER'}")
    return bool(is_equal)


class ExecutablePickle:
    """Creates the directory `path` if it is loaded by an unrestricted unpickler."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def __reduce__(self) -> tuple[Any, ...]:
        return Path.mkdir, (self.path,)


def check_executable_pickles_are_rejected(directory: Path) -> bool:
    payload: Any = ExecutablePickle(directory / "executed")
    np.save(directory / "bad.npy", payload)
    torch.save(payload, directory / "bad.pt")
    results = [
        subprocess.run([*map(str, CONVERTER), directory / name, "-o", directory / "bad"], capture_output=True)
        for name in ("bad.npy", "bad.pt")
    ]
    is_safe = all(b"Cannot convert" in result.stderr for result in results) and not payload.path.exists()
    pickle.loads(pickle.dumps(payload))
    print(f"Pickles that contain code: {'rejected' if is_safe else 'EXECUTED'}")
    return is_safe and payload.path.exists()


def main() -> None:
    torch.manual_seed(1)
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as directory:
        passed = [
            check_checkpoint(Path(directory), encoding) for encoding in ("sin_cos", "sin_cos_env", "env")
        ]
        passed += [
            check_truth_conversion(Path(directory)),
            check_executable_pickles_are_rejected(Path(directory)),
        ]
    sys.exit(0 if all(passed) else "A check failed.")


if __name__ == "__main__":
    main()
