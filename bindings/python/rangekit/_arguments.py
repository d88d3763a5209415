"""Converts Python values to command-line arguments. In-memory data is written to a temporary directory."""

import os
from collections.abc import Iterable, Mapping
from numbers import Number
from pathlib import Path
from typing import Any

from ._errors import UsageError
from ._rasters import get_raster_path, is_raster
from ._results import Maps, Model
from ._tables import is_table, write_species_names, write_table

# The path within a Maps directory that each of these commands reads, unless it is given thresholds.
# In every other case, a Maps operand means its model.
_MAPS_OPERAND_BY_COMMAND = {"plot": ".", "evaluate": "ranges.gpkg", "richness": "ranges.gpkg"}


def _is_crs(value: object) -> bool:
    return hasattr(type(value), "to_epsg")


def _to_list(value: Any) -> list[Any]:
    is_scalar = (
        isinstance(value, str | bytes) or _is_crs(value) or is_table(value) or getattr(value, "ndim", 1) == 0
    )
    return list(value) if isinstance(value, Iterable) and not is_scalar else [value]


class ArgumentBuilder:
    """Formats the options and operands of one command. Settings whose value is None are omitted."""

    def __init__(self, temporary_directory: Path, settings: Mapping[str, Any]) -> None:
        self._temporary_directory = temporary_directory
        self._settings = {
            name.replace("_", "-"): value for name, value in settings.items() if value is not None
        }
        self._used_stems: set[Path] = set()

    def _make_unique_stem(self, name: str) -> Path:
        stem = self._temporary_directory / name
        if stem in self._used_stems:
            stem = self._temporary_directory / f"{name}-{len(self._used_stems) + 1}"
        self._used_stems.add(stem)
        return stem

    def _format_value(self, name: str, value: Any) -> str:
        if isinstance(value, Maps):
            return str(value._get_file_path("species.csv" if name == "thresholds" else "model.safetensors"))
        if isinstance(value, Model):
            path = self._make_unique_stem("model").with_suffix(".safetensors")
            path.write_bytes(value.content)
            return str(path)
        if isinstance(value, str | bytes | os.PathLike):
            return os.path.expanduser(os.fsdecode(value))
        if _is_crs(value):
            return " ".join(value.to_wkt().splitlines())
        if is_table(value):
            return str(write_table(value, self._make_unique_stem(name), "crs" in self._settings))
        if is_raster(value):
            return str(get_raster_path(value, self._make_unique_stem(name)))
        if isinstance(value, Number) or getattr(value, "ndim", 1) == 0:
            return str(value).lower()
        raise TypeError(
            f"{name} cannot be a {type(value).__name__}; expected a path, table, string or number"
        )

    def _format_species(self, value: Any) -> str:
        if isinstance(value, os.PathLike) or is_table(value):
            return "@" + self._format_value("species", value)
        if isinstance(value, Number) or (isinstance(value, str) and value.startswith("@")):
            return str(value)
        # A file allows commas within names, and avoids the limit on the length of an argument.
        return f"@{write_species_names(_to_list(value), self._make_unique_stem('species'))}"

    def format_options(self) -> list[str]:
        options = []
        for name, value in self._settings.items():
            if name == "help":
                options.append("--help")
                continue
            values = [self._format_species(value)] if name == "species" else self._format_values(name, value)
            if not values:
                raise UsageError(f"{name} is an empty list; omit it, or pass None")
            options.append(f"--{name}=" + "\n".join(values))
        return options

    def _format_values(self, name: str, value: Any) -> list[str]:
        return [self._format_value(name, item) for item in _to_list(value)]

    def format_operands(self, command: str, inputs: Iterable[Any]) -> list[str]:
        if command in _MAPS_OPERAND_BY_COMMAND and "thresholds" not in self._settings:
            inputs = [
                item._get_file_path(_MAPS_OPERAND_BY_COMMAND[command]) if isinstance(item, Maps) else item
                for item in inputs
            ]
        return [text for value in inputs for text in self._format_values("records", value)]
