"""Fits the default model's calibration on every expert range, and rewrites the C file with its parameters."""

from pathlib import Path

import cases
import expert_maps
import network
from expert_maps import Array

FILE_HEADER = """/* Written by calibration/fit.py. docs/default-model.md gives its data and their terms. */
#include "models/auto/calibration.h"

// clang-format off
"""


def format_initializer(values: Array) -> str:
    if values.ndim == 1:
        return "{" + ", ".join(f"{value:#.5g}F" for value in values) + "}"
    return "{\n" + "".join(f"        {format_initializer(row)},\n" for row in values) + "    }"


def write_source(calibration: network.Calibration, path: Path) -> None:
    members = "".join(
        f"    .{name} = {format_initializer(values)},\n" for name, values in vars(calibration).items()
    )
    path.write_text(
        f"{FILE_HEADER}const rk_calibration_parameters rk_fitted_calibration = {{\n{members}}};\n"
    )


if __name__ == "__main__":
    all_cases = cases.build_cases([expert_maps.load_map_set("inat"), expert_maps.load_map_set("vipers")])
    source = expert_maps.ROOT / "src/models/auto/fitted_calibration.c"
    write_source(network.fit_calibration(all_cases, network.TrainingConfig()), source)
