"""Times `map` from Python and R against the program, with rasterio or terra loaded.

    RANGEKIT_DATA=/path/to/data micromamba run -p .env-bindings python bench/bindings.py [REPEAT_COUNT]

Each time is the minimum of interleaved runs, and excludes starting the interpreter and reading the table.
"""

import filecmp
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = ROOT / "build" / "rangekit"
DATA_DIRECTORY = Path(os.environ["RANGEKIT_DATA"])
RECORDS, LAYERS = DATA_DIRECTORY / "inat" / "occurrences.csv.gz", DATA_DIRECTORY / "worldclim"

PYTHON_SCRIPT = """
import sys, time, pandas, rasterio, rangekit
records = pandas.read_csv(sys.argv[1], float_precision="round_trip")
start = time.perf_counter()
rangekit.map(records, sys.argv[3], layers=sys.argv[2], quiet=True).species
print(time.perf_counter() - start)
"""
R_SCRIPT = """
invisible(loadNamespace("terra"))
arguments <- commandArgs(TRUE)
records <- read.csv(arguments[1])
cat(system.time(rangekit::rk_map(records, arguments[3], layers = arguments[2], quiet = TRUE))[["elapsed"]])
"""


def time_program(output_directory: Path) -> float:
    start = time.perf_counter()
    subprocess.run(
        [PROGRAM, "map", RECORDS, "--layers", LAYERS, "-o", output_directory, "--quiet"], check=True
    )
    return time.perf_counter() - start


def main(repeat_count: int) -> None:
    binding_commands = {"Python": [sys.executable, "-c", PYTHON_SCRIPT], "R": ["Rscript", "-e", R_SCRIPT]}
    times: dict[str, list[float]] = {name: [] for name in ("program", *binding_commands)}
    with tempfile.TemporaryDirectory() as directory:
        os.environ.update(
            RANGEKIT_PROGRAM=str(PROGRAM), PYTHONPATH=str(ROOT / "bindings/python"), R_LIBS=directory
        )
        subprocess.run(["R", "CMD", "INSTALL", ROOT / "bindings" / "r"], check=True, capture_output=True)
        for repeat_index in range(repeat_count):
            expected_directory = Path(directory, f"program{repeat_index}")
            times["program"].append(time_program(expected_directory))
            for name, command in binding_commands.items():
                output_directory = Path(directory, f"{name}{repeat_index}")
                times[name].append(
                    float(subprocess.check_output([*command, RECORDS, LAYERS, output_directory]))
                )
                for file_name in ("ranges.gpkg", "species.csv", "model.safetensors"):
                    if not filecmp.cmp(
                        expected_directory / file_name, output_directory / file_name, shallow=False
                    ):
                        print(f"{name}'s {file_name} differs from the program's")
    for name, seconds in times.items():
        print(f"{name}: {min(seconds):.2f} s, {min(seconds) / min(times['program']) - 1:+.1%}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 3)
