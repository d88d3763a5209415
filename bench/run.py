"""Times rangekit against baseline implementations, and prints the speed-ups. Run it on an idle machine.

    make bench
    make bench BENCH="step --threads 1"

The records are $RANGEKIT_DATA/inat/occurrences.csv.gz, and the layers $RANGEKIT_DATA/worldclim. If that
variable is unset, the same number of records is simulated, without layers. rangekit's times are for complete
commands. PyTorch's exclude starting Python and importing modules, and it writes no file.
"""

# Import only the standard library: a child's peak memory includes its parent's at the fork.
import argparse
import csv
import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

BENCH_DIRECTORY = Path(__file__).resolve().parent
PROGRAM = BENCH_DIRECTORY.parent / "build" / "rangekit"
INAT_SPECIES_COUNT, INAT_RECORD_COUNT = 500, 272_037
SINGLE_SPECIES_RECORD_COUNT = 500
PARTS = {
    "step": "a training step, by loss and number of species",
    "ranks": "two threads and two MPI ranks, against one",
    "recipe": "the SINR method of Dorm et al. (2024), from records to maps",
    "default": "the default map, against PyTorch's training alone",
    "single": "the default map of one species",
    "clean": "reading large tables, against pandas",
    "rules": "thresholds, F1 and the oracle, against NumPy and pandas",
    "classic": "Maxent, trees, forests, logistic and the ensemble, against their baselines",
    "explain": "Maxent's jackknife and response curves, against maxent.jar",
    "raster": "predicting onto 200 million cells",
    "prior": "geographic priors, against NumPy and at the paper's size",
    "checkpoints": "converted checkpoints, against PyTorch",
    "pruning": "pruned maps against exhaustive ones",
    "scaling": "two threads against one",
    "planet": "the default map of up to 47,375 species; about a quarter of an hour",
    "sweep": "every command with every model, on small and large inputs",
}


@dataclass
class Usage:
    seconds: float
    cpu_seconds: float
    peak_mb: float
    output: str


def measure_command(*command: object) -> Usage:
    start = time.perf_counter()
    with subprocess.Popen(
        [str(argument) for argument in command], stdout=subprocess.PIPE, text=True
    ) as child:
        assert child.stdout
        output = child.stdout.read()
        _, status, resources = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    if status != 0:
        sys.exit(f"Failed: {' '.join(map(str, command))}")
    peak_mb = resources.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Usage(seconds, resources.ru_utime + resources.ru_stime, peak_mb, output)


def print_speedup(title: str, rangekit_seconds: float, pytorch_seconds: float, target_speedup: float) -> None:
    print(f"{title}\n  rangekit {rangekit_seconds:#.3g} s, PyTorch {pytorch_seconds:#.3g} s", end="")
    print(f": {pytorch_seconds / rangekit_seconds:.2f} times as fast (target {target_speedup:g})")


@dataclass
class BenchmarkRunner:
    """Has a method benchmark_NAME for each NAME in PARTS."""

    records: Path
    layers: list[object]
    directory: Path
    threads: int
    epochs: int
    is_pytorch_mapping_enabled: bool
    species_stride: int
    is_quick: bool

    def run_rangekit(self, command: str, records: Path, *options: object) -> Usage:
        with tempfile.TemporaryDirectory(dir=self.directory) as run_directory:
            output = Path(run_directory) / "out"
            return measure_command(
                PROGRAM, command, records, "-o", output, "--threads", self.threads, "-q", *options
            )

    def run_pytorch(self, epochs: int, *options: object) -> dict[str, Any]:
        script = BENCH_DIRECTORY / "recipe.py"
        usage = measure_command(
            sys.executable, script, self.records, "--threads", self.threads, "--epochs", epochs, *options
        )
        return {**json.loads(usage.output), "peak_mb": usage.peak_mb}

    @cached_property
    def pytorch_timings(self) -> dict[str, Any]:
        return self.run_pytorch(self.epochs, *([] if self.is_pytorch_mapping_enabled else ["--train-only"]))

    def benchmark_step(self) -> None:
        subprocess.run(
            [sys.executable, BENCH_DIRECTORY / "step.py", "--threads", str(self.threads)], check=True
        )

    def benchmark_ranks(self) -> None:
        subprocess.run(["make", "-C", BENCH_DIRECTORY.parent, "mpi"], check=True)
        subprocess.run([sys.executable, BENCH_DIRECTORY / "ranks.py", "--records", self.records], check=True)

    def benchmark_recipe(self) -> None:
        options = ["--model", "sinr", "--rule", "lpt-r", "--mask", "none", "--epochs", self.epochs]
        rangekit_usage, pytorch_timings = (
            self.run_rangekit("map", self.records, *options),
            self.pytorch_timings,
        )
        title = f"SINR at {self.epochs} epochs: rangekit to polygons on disk, PyTorch to cells in memory"
        print_speedup(title, rangekit_usage.seconds, pytorch_timings["seconds"], 2)
        print(
            f"  peak memory: rangekit {rangekit_usage.peak_mb:.0f} MB,"
            f" PyTorch {pytorch_timings['peak_mb']:.0f} MB"
        )

    def benchmark_default(self) -> None:
        rangekit_usage = self.run_rangekit("map", self.records, *self.layers)
        title = f"The default map, against PyTorch training for {self.epochs} epochs"
        print_speedup(title, rangekit_usage.seconds, sum(self.pytorch_timings["epoch_seconds"]), 8)
        print(f"  peak memory: rangekit {rangekit_usage.peak_mb:.0f} MB (target under 1000)")

    def benchmark_single(self) -> None:
        path = self.directory / "single.csv"
        count = write_single_species(self.records, path)
        rangekit_usage = self.run_rangekit("map", path, *self.layers)
        print(f"The default map of one species with {count} records")
        print(f"  rangekit {rangekit_usage.seconds:.2f} s (target under 2), {rangekit_usage.peak_mb:.0f} MB")

    def benchmark_clean(self) -> None:
        subprocess.run([sys.executable, BENCH_DIRECTORY / "clean.py"], check=True)

    def benchmark_rules(self) -> None:
        """Uses the ranges.gpkg in the directory of the records as expert maps."""
        truth = self.records.with_name("ranges.gpkg")
        subprocess.run([sys.executable, BENCH_DIRECTORY / "rules.py", self.records, truth], check=True)

    def benchmark_classic(self) -> None:
        subprocess.run(
            [sys.executable, BENCH_DIRECTORY / "classic.py", "--every", str(self.species_stride)], check=True
        )

    def benchmark_explain(self) -> None:
        subprocess.run(
            [sys.executable, BENCH_DIRECTORY / "explain.py", "--threads", str(self.threads)], check=True
        )

    def benchmark_raster(self) -> None:
        subprocess.run(
            [sys.executable, BENCH_DIRECTORY / "raster.py", "--threads", str(self.threads)], check=True
        )

    def benchmark_prior(self) -> None:
        subprocess.run(
            [sys.executable, BENCH_DIRECTORY / "prior.py", "--threads", str(self.threads)], check=True
        )

    def benchmark_checkpoints(self) -> None:
        subprocess.run([sys.executable, BENCH_DIRECTORY / "checkpoints.py"], check=True)

    def benchmark_pruning(self) -> None:
        layers = map(str, self.layers)
        subprocess.run(
            [sys.executable, BENCH_DIRECTORY / "scaling.py", "pruning", self.records, *layers], check=True
        )

    def benchmark_scaling(self) -> None:
        subprocess.run([sys.executable, BENCH_DIRECTORY / "scaling.py", "threads"], check=True)

    def benchmark_planet(self) -> None:
        subprocess.run([sys.executable, BENCH_DIRECTORY / "scaling.py", "sizes"], check=True)

    def benchmark_sweep(self) -> None:
        options = ["--threads", str(self.threads), *(["--quick"] if self.is_quick else [])]
        subprocess.run([sys.executable, BENCH_DIRECTORY / "sweep.py", *options], check=True)


def write_single_species(records: Path, path: Path) -> int:
    """Writes up to SINGLE_SPECIES_RECORD_COUNT records of one species to `path`, and returns their count.

    The species is the first to reach that count in `records`, or else the most frequent.
    """
    rows: dict[str, list[list[str]]] = defaultdict(list)
    with gzip.open(records, "rt") if records.suffix == ".gz" else records.open() as file:
        for row in csv.DictReader(file):
            rows[row["species"]].append([row["species"], row["longitude"], row["latitude"]])
            if len(rows[row["species"]]) == SINGLE_SPECIES_RECORD_COUNT:
                break
    selected_rows = max(rows.values(), key=len)
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([["species", "longitude", "latitude"], *selected_rows])
    return len(selected_rows)


def find_inputs(records_option: Path | None, directory: Path) -> tuple[Path, list[object]]:
    data_directory = os.environ.get("RANGEKIT_DATA")
    if data_directory:
        records, layers = (
            records_option or Path(data_directory) / "inat" / "occurrences.csv.gz",
            Path(data_directory) / "worldclim",
        )
        print(f"Records: {records}. Layers, for the default map: {layers}.")
        return records, ["--layers", layers]
    print(
        f"RANGEKIT_DATA is unset, so real data are skipped."
        f" Records: {records_option or 'simulated'}. No layers."
    )
    if not records_option:
        measure_command(
            PROGRAM,
            "simulate",
            "--species",
            INAT_SPECIES_COUNT,
            "--records",
            INAT_RECORD_COUNT,
            "-o",
            directory,
            "-q",
        )
    return records_option or directory / "occurrences.csv", []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parts_help = "\n".join(f"{name}: {description}" for name, description in PARTS.items())
    parser.add_argument("parts", nargs="*", choices=PARTS, help=f"{parts_help}\n(default: all)")
    parser.add_argument("--threads", type=int, default=2, help="for rangekit and baselines (default: 2)")
    parser.add_argument("--epochs", type=int, default=10, help="of SINR training (default: the paper's 10)")
    parser.add_argument("--records", type=Path, help="another table of species,longitude,latitude")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="classic uses every Nth species")
    parser.add_argument("--quick", action="store_true", help="a sweep of about two CPU minutes")
    options = parser.parse_args()
    parts = options.parts or list(PARTS)
    with tempfile.TemporaryDirectory() as directory:
        records, layers = find_inputs(options.records, Path(directory))
        print(f"Threads: {options.threads}.")
        runner = BenchmarkRunner(
            records,
            layers,
            Path(directory),
            options.threads,
            options.epochs,
            "recipe" in parts,
            options.every,
            options.quick,
        )
        for part in parts:
            print(flush=True)
            getattr(runner, f"benchmark_{part}")()


if __name__ == "__main__":
    main()
