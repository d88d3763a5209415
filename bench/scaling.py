"""Times the default model at scale, two threads against one, and pruned against exhaustive maps.

    bench/scaling.py sizes [--species 500 4700 47375]
    bench/scaling.py threads
    bench/scaling.py pruning RECORDS [--layers PATH]

The largest size is that of Dorm et al. (2024). It needs 12 GB of disk in the temporary directory.
"""

import argparse
import csv
import tempfile
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from run import PROGRAM, measure_command

RECORD_COUNTS = {500: 375_000, 4_700: 3_550_000, 47_375: 35_500_000}


def simulate_records(species_count: int, directory: Path) -> Path:
    measure_command(
        PROGRAM,
        "simulate",
        "--species",
        species_count,
        "--records",
        RECORD_COUNTS[species_count],
        "-qo",
        directory,
    )
    return directory / "occurrences.csv"


def time_map(species_count: int, directory: Path) -> None:
    records = simulate_records(species_count, directory / "truth")
    usage = measure_command(PROGRAM, "map", records, "--threads", 2, "-qo", directory / "maps")
    print(f"{species_count} species: map takes {usage.seconds:.1f} s and {usage.peak_mb:.0f} MB", flush=True)
    for path in sorted((directory / "maps").iterdir()):
        print(f"  {path.name}: {path.stat().st_size / 1e6:.1f} MB")
    ranges, truth = directory / "maps" / "ranges.gpkg", directory / "truth" / "ranges.gpkg"
    evaluation = measure_command(PROGRAM, "evaluate", ranges, "--truth", truth, "-q")
    print(f"  {evaluation.output.splitlines()[0]}, in {evaluation.seconds:.0f} s", flush=True)


def time_threads(species_count: int, directory: Path) -> None:
    records, model, thresholds = (
        simulate_records(species_count, directory),
        directory / "model",
        directory / "thresholds.csv",
    )
    commands = {
        "fit": [records, "-o", model],
        "threshold": [model, records, "-o", thresholds],
        "ranges": [model, "--thresholds", thresholds, "-o", directory / "maps.gpkg"],
    }
    for name, arguments in commands.items():
        one_thread_seconds, two_thread_seconds = (
            measure_command(PROGRAM, name, *arguments, "-q", "--force", "--threads", n).seconds
            for n in (1, 2)
        )
        print(f"{name}: {one_thread_seconds:.2f} s on one thread, {two_thread_seconds:.2f} s on two", end="")
        print(f": {one_thread_seconds / two_thread_seconds:.2f} times as fast", flush=True)


def read_cells_by_species(path: Path) -> Iterator[tuple[str, set[str]]]:
    with path.open(newline="") as file:
        for species, rows in groupby(csv.reader(file), key=lambda row: row[0]):
            yield species, {row[1] for row in rows}


def compare_pruning(model: Path, thresholds: Path, layers: list[str], directory: Path) -> None:
    command = [PROGRAM, "ranges", model, "--thresholds", thresholds, *layers, "-q", "--force", "-o"]
    pruned_path, exhaustive_path = directory / "pruned.csv", directory / "exhaustive.csv"
    pruned_usage, exhaustive_usage = (
        measure_command(*command, pruned_path),
        measure_command(*command, exhaustive_path, "--exhaustive"),
    )
    cell_count, mismatch_count, max_mismatch_fraction = -1, 0, 0.0  # -1 discounts the header row
    for (name, pruned_cells), (exhaustive_name, exhaustive_cells) in zip(
        read_cells_by_species(pruned_path), read_cells_by_species(exhaustive_path), strict=True
    ):
        assert name == exhaustive_name
        cell_count += len(exhaustive_cells)
        mismatch_count += len(pruned_cells ^ exhaustive_cells)
        max_mismatch_fraction = max(
            max_mismatch_fraction, len(pruned_cells ^ exhaustive_cells) / len(exhaustive_cells)
        )
    print(
        f"  {mismatch_count} of {cell_count} cells differ;"
        f" at most {max_mismatch_fraction:.3%} of one species'"
    )
    print(f"  {pruned_usage.cpu_seconds:.1f} CPU s, against {exhaustive_usage.cpu_seconds:.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["sizes", "threads", "pruning"])
    parser.add_argument("records", nargs="?", type=Path)
    parser.add_argument("--layers")
    parser.add_argument("--species", nargs="+", type=int, choices=RECORD_COUNTS)
    parser.add_argument("--models", nargs="+", default=["auto", "sinr"])
    options = parser.parse_args()
    if options.part != "pruning":
        for species_count in options.species or (RECORD_COUNTS if options.part == "sizes" else [4_700]):
            with tempfile.TemporaryDirectory() as temporary_directory:
                (time_map if options.part == "sizes" else time_threads)(
                    species_count, Path(temporary_directory)
                )
        return
    layers = ["--layers", options.layers] if options.layers else []
    with tempfile.TemporaryDirectory() as temporary_directory:
        model, thresholds = Path(temporary_directory) / "model", Path(temporary_directory) / "thresholds.csv"
        for kind in options.models:
            print(f"Pruned against exhaustive maps, for {kind}", flush=True)
            measure_command(
                PROGRAM, "fit", options.records, "--model", kind, *layers, "--force", "-qo", model
            )
            measure_command(
                PROGRAM, "threshold", model, options.records, *layers, "--force", "-qo", thresholds
            )
            compare_pruning(model, thresholds, layers, Path(temporary_directory))


if __name__ == "__main__":
    main()
