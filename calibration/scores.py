"""Scores ranges against expert ones by area, independently of rangekit's own evaluation."""

import numpy as np
import pandas as pd
import shapely
from expert_maps import Dataset, project_equal_area
from rasterio.features import rasterize
from rasterio.transform import from_origin


def measure_overlap(
    predicted: shapely.Geometry, expert: shapely.Geometry, cell_degrees: float | None
) -> list[float]:
    """Returns the predicted, expert and shared areas. The prediction is gridded if the range is."""
    if cell_degrees is None:
        predicted, expert = project_equal_area(predicted), project_equal_area(expert)
        return [predicted.area, expert.area, predicted.intersection(expert).area]
    row_count = round(180 / cell_degrees)
    grid = {
        "out_shape": (row_count, 2 * row_count),
        "transform": from_origin(-180, 90, cell_degrees, cell_degrees),
    }
    predicted_cells = rasterize([predicted], all_touched=True, dtype="uint8", **grid)
    expert_cells = rasterize([expert], dtype="uint8", **grid)
    row_areas = np.sin(np.radians(cell_degrees * (np.arange(row_count) + 0.5)))
    rasters = predicted_cells, expert_cells, predicted_cells & expert_cells
    return [float(cells.sum(1) @ row_areas) for cells in rasters]


def score_ranges(ranges: dict[str, shapely.Geometry], dataset: Dataset, species: list[str]) -> pd.DataFrame:
    """Returns a row for each species, in percent. A species without a range scores 0."""
    rows = []
    for name in species:
        predicted, expert, shared = (
            measure_overlap(ranges[name], dataset.ranges[name], dataset.cell_degrees)
            if name in ranges
            else (0, 1, 0)
        )
        rows.append(
            {
                "species": name,
                "f1": 200 * shared / (predicted + expert),
                "precision": 100 * shared / predicted if predicted else np.nan,
                "recall": 100 * shared / expert,
                "area_ratio": predicted / expert,
            }
        )
    return pd.DataFrame(rows)
