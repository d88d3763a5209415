"""Simulated inputs for bench/sweep.py: records, true ranges, layers, points, photos and an area."""

import csv
import json
import math
import random
from pathlib import Path

LAYER_COUNT, CELL_DEGREES = 6, 0.5
POINTS_PER_SPECIES, CANDIDATE_COUNT = 250, 5
AREA = {"type": "Polygon", "coordinates": [[[10, -15], [35, -15], [35, 10], [10, 10], [10, -15]]]}


def compute_layer_value(layer: int, longitude: float, latitude: float) -> float:
    """Returns a sum of sinusoids, whose wavelength falls from continental to regional as `layer` rises."""
    x, y, frequency = math.radians(longitude), math.radians(latitude), 1 + 2 * layer
    return math.sin(frequency * x + layer) * math.cos(y) + math.cos(1.7 * frequency * y + 2 * math.sin(3 * x))


def write_layers(directory: Path, shift: float) -> None:
    directory.mkdir()
    columns, rows = round(360 / CELL_DEGREES), round(180 / CELL_DEGREES)
    longitudes = [(column + 0.5) * CELL_DEGREES - 180 for column in range(columns)]
    for layer in range(LAYER_COUNT):
        with (directory / f"layer{layer}.asc").open("w") as file:
            file.write(
                f"ncols {columns}\nnrows {rows}\nxllcorner -180\nyllcorner -90\ncellsize {CELL_DEGREES}\n"
            )
            for latitude in (90 - (row + 0.5) * CELL_DEGREES for row in range(rows)):
                print(
                    *(f"{compute_layer_value(layer, x, latitude) + shift:.3f}" for x in longitudes), file=file
                )


def write_common_inputs(directory: Path) -> None:
    write_layers(directory / "layers", 0)
    write_layers(directory / "future", 0.1)
    (directory / "area.geojson").write_text(json.dumps(AREA))


def write_points_and_photos(directory: Path) -> None:
    """Samples points.csv and photos.csv from occurrences.csv. A photo's true species is a candidate."""
    with (directory / "occurrences.csv").open() as file:
        records = list(csv.reader(file))[1:]
    rng, names = random.Random(1), sorted({name for name, _, _ in records})
    sample = rng.choices(records, k=POINTS_PER_SPECIES * len(names))
    with (directory / "points.csv").open("w") as points, (directory / "photos.csv").open("w") as photos:
        points.write("longitude,latitude\n")
        photos.write("photo,longitude,latitude,species,probability,true_species\n")
        for photo, (name, x, y) in enumerate(sample):
            points.write(f"{x},{y}\n")
            for candidate in sorted({name, *rng.choices(names, k=CANDIDATE_COUNT - 1)}):
                photos.write(f"{photo},{x},{y},{candidate},{rng.random() / CANDIDATE_COUNT:.4f},{name}\n")
