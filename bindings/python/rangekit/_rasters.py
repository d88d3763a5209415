"""Converts open rasterio datasets to input paths."""

from pathlib import Path
from typing import Any

from ._errors import InputError


def is_raster(value: object) -> bool:
    return hasattr(value, "files") and hasattr(value, "transform")


def get_raster_path(dataset: Any, directory: Path) -> Path:
    """Returns the dataset's file if that is known to be current, and otherwise a copy in `directory`."""
    import rasterio.shutil

    path = Path(dataset.name)
    # A relative path may refer to another file if the working directory has changed since it was opened.
    if path.is_absolute() and path.exists() and (dataset.closed or dataset.mode == "r"):
        return path
    if dataset.closed:
        raise InputError(f"the dataset {dataset.name} is closed; give its path")
    directory.mkdir()
    copy = directory / (Path(getattr(dataset, "src_dataset", dataset).name).stem + ".tif")
    rasterio.shutil.copy(dataset, copy, driver="GTiff", interleave="band", bigtiff="if_safer")
    return copy
