"""Measures the time and peak memory of `predict` onto a large raster, from striped and tiled layers."""

# NumPy and rasterio are imported only by the child that writes the layers: a child's peak memory includes its
# parent's at the fork.
import argparse
import csv
import math
import random
import sys
import tempfile
from pathlib import Path

from run import PROGRAM, measure_command

LAYERS = ["heat", "rain", "slope"]
WEST, NORTH, WIDTH_DEGREES, TILE_SIZE = 0, 30, 40, 256


def write_layers(directory: Path, width: int, is_tiled: bool) -> None:
    """Writes sinusoidal layers of `width` by `width // 2` cells, without NoData, over part of Africa."""
    import numpy as np
    import rasterio

    directory.mkdir()
    height, cell_degrees = width // 2, WIDTH_DEGREES / width
    profile = {
        "driver": "GTiff",
        "width": width,
        "height": height,
        "count": 1,
        "dtype": "int16",
        "crs": "EPSG:4326",
    }
    profile |= {
        "transform": rasterio.Affine(cell_degrees, 0, WEST, 0, -cell_degrees, NORTH),
        "nodata": -32768,
    }
    profile |= {"compress": "deflate", "zlevel": 1, "predictor": 2, "tiled": is_tiled}
    for number, name in enumerate(LAYERS, 1):
        column_wave = (1000 * np.sin(np.arange(width) * cell_degrees * number / 5)).astype(np.int16)
        row_wave = (1000 * np.cos(np.arange(height) * cell_degrees * (4 - number) / 5)).astype(np.int16)
        with rasterio.open(directory / f"{name}.tif", "w", **profile) as file:
            for top in range(0, height, TILE_SIZE):
                cells = row_wave[top : top + TILE_SIZE, None] + column_wave
                file.write(cells, 1, window=((top, top + len(cells)), (0, width)))


def write_records(path: Path) -> None:
    rng = random.Random(1)
    rows = [["Alpha a", rng.gauss(20, 3), rng.gauss(20, 2)] for _ in range(200)]
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([["species", "longitude", "latitude"], *rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", type=float, default=200e6)
    parser.add_argument("--model", default="logistic")
    parser.add_argument("--memory", default="1G")
    parser.add_argument("--threads", default="2")
    parser.add_argument("--write", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    width = round(math.sqrt(2 * options.cells))
    if options.write:
        write_layers(Path(options.write[0]), width, options.write[1] == "tiles")
        return
    print(f"predict --model {options.model} --memory {options.memory}", end="")
    print(f": {width} x {width // 2} cells, {len(LAYERS)} layers")
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory)
        write_records(directory / "records.csv")
        for storage in ("strips", "tiles"):
            measure_command(
                sys.executable, __file__, "--cells", options.cells, "--write", directory / storage, storage
            )
            common_options = [
                "--layers",
                directory / storage,
                "--memory",
                options.memory,
                "--threads",
                options.threads,
                "-q",
                "--force",
            ]
            measure_command(
                PROGRAM,
                "fit",
                directory / "records.csv",
                "--model",
                options.model,
                "-o",
                directory / "model",
                *common_options,
            )
            usage = measure_command(
                PROGRAM, "predict", directory / "model", "-o", directory / "scores.tif", *common_options
            )
            print(f"  from {storage}: {usage.seconds:.1f} s, {usage.peak_mb:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
