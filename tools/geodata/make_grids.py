"""Rebuilds the grids in src/geodata. docs/geodata.md credits their sources; `make geodata` runs this.

src/geodata/environment.c must agree with the channels and scale factors here.
"""

import argparse
from pathlib import Path

import numpy as np
import terrain
from sea_routes import fit_sea_routes
from tiled_grid import Array, write_grid
from turnover import compute_fauna_fields, fit_turnover

HEIGHT_GAIN = 1.5
DEPTH_GAIN = 0.5
COAST_GAIN = 6
RUGGEDNESS_GAIN = 4
TEMPERATURE_GAIN = 4
FAUNA_GAIN = 10
TURNOVER_GAIN = 24
DETOUR_STEP_KM = 4


def write_grids(
    height: Array,
    coast: Array,
    celsius: Array,
    biota: tuple[Array, Array],
    routes: tuple[Array, Array],
    directory: Path,
) -> None:
    (turnover, fauna), (detours, corner_masks) = biota, routes
    height_codes = np.where(height < 0, (DEPTH_GAIN * height).clip(max=-1), HEIGHT_GAIN * height)
    # Gaps in the elevation are filled separately on each side of the antimeridian.
    height_codes[:, -1] = height_codes[:, 0]
    write_grid(np.stack([height_codes, COAST_GAIN * coast, corner_masks], -1), directory / "terrain.bin")

    mean, deviation = terrain.compute_local_moments(height.clip(min=0), height >= 0)
    land = np.dstack(
        [TURNOVER_GAIN * turnover, HEIGHT_GAIN * mean, RUGGEDNESS_GAIN * deviation, FAUNA_GAIN * fauna]
    )
    write_grid(land, directory / "land_nodes.bin")

    mean, deviation = terrain.compute_local_moments(height.clip(max=0), height < 0)
    high, low = np.divmod(np.rint(detours / DETOUR_STEP_KM) + 64, 128)
    channels = [high, low - 64, DEPTH_GAIN * mean, RUGGEDNESS_GAIN * deviation, TEMPERATURE_GAIN * celsius]
    write_grid(np.dstack(channels), directory / "sea_nodes.bin")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ferret", type=Path, help="the data directory of Debian's ferret-datasets")
    parser.add_argument("turnover", type=Path, help="has reptile_cells.csv.gz and ecoregions.geojson")
    parser.add_argument("output", type=Path, help="the output directory")
    options = parser.parse_args()
    write_grids(
        terrain.compute_height(options.ferret),
        terrain.compute_coast_distance(),
        terrain.compute_sea_temperature(options.ferret),
        (fit_turnover(options.turnover), compute_fauna_fields(options.turnover)),
        fit_sea_routes(),
        options.output,
    )


if __name__ == "__main__":
    main()
