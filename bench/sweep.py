"""Times every command with every model, on a small simulated input and on one eight times as large.

    make bench BENCH=sweep
    make bench BENCH="sweep --quick"
    .env-bench/bin/python bench/sweep.py --commands ranges --models forest --keep build-sweep

It prints a table. Times are for complete commands. Growth is the ratio of the large input's CPU time to the
small input's, so 8 is linear; `predict` has 64 times the scores to write. Baselines run on the small input.
"""

# Import only the standard library: a child's peak memory includes its parent's at the fork.
import argparse
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from run import BENCH_DIRECTORY, PROGRAM, Usage, measure_command

SIZE_RATIO, RECORDS_PER_SPECIES = 8, 500
# Species in the small input, for commands with a model and without one.
SPECIES_COUNTS, QUICK_SPECIES_COUNTS = (25, 500), (2, 25)
WITHOUT_LAYERS = ["hull", "buffer"]
PER_SPECIES_MODELS = [
    "ensemble",
    "maxent",
    "hddt",
    "c45",
    "cart",
    "forest",
    "forest-smote",
    "forest-balanced",
    "logistic",
    "bayes",
]
MODELS = ["auto", "sinr", *WITHOUT_LAYERS, *PER_SPECIES_MODELS]
WITH_LAYERS = [model for model in MODELS if model not in WITHOUT_LAYERS]
# One model of each family. A quick sweep runs only `map` with the other models.
QUICK_MODELS = ["auto", "sinr", "hull", "maxent", "forest"]


HEADER = """| Command | Model | Small, CPU s | Large, CPU s | Large, elapsed s | Growth | Small, MB \
| Large, MB | Baseline, CPU s |
|---|---|---|---|---|---|---|---|---|"""


@dataclass
class Command:
    template: str  # arguments, with placeholders for the directories {input}, {map} and {shared}, and {out}
    models: list[str] | None  # None if it takes no model
    takes_layers: bool = True


FIT_ARGUMENTS = "{input}/occurrences.csv --model {model}"
COMPARE_TEMPLATE = "compare {input}/occurrences.csv --models {model} -o {out}"
MODEL = "{map}/model.safetensors"
THRESHOLDS = "--thresholds {map}/species.csv"
TRUTH = "--truth {input}/ranges.gpkg"
COMMANDS = {
    "simulate": Command("simulate --species {species} --records {records} -o {out}", None),
    "clean": Command("clean {input}/occurrences.csv -o {out}.csv", None),
    "info of records": Command("info {input}/occurrences.csv", None),
    "assess": Command("assess {input}/occurrences.csv -o {out}.csv", None),
    "richness of polygons": Command("richness {input}/ranges.gpkg -o {out}.tif", None),
    "evaluate polygons": Command(f"evaluate {{input}}/ranges.gpkg {TRUTH}", None),
    "map": Command(f"map {FIT_ARGUMENTS} -o {{map}}", MODELS),
    "fit": Command(f"fit {FIT_ARGUMENTS} -o {{out}}.safetensors", MODELS),
    "threshold": Command(f"threshold {MODEL} {{input}}/occurrences.csv -o {{out}}.csv", MODELS),
    "ranges": Command(f"ranges {MODEL} {THRESHOLDS} -o {{out}}.gpkg", MODELS),
    "predict": Command(f"predict {MODEL} --points {{input}}/points.csv -o {{out}}.csv", MODELS),
    "predict a raster": Command(f"predict {MODEL} -o {{out}}.tif", WITH_LAYERS),
    "evaluate": Command(f"evaluate {MODEL} {THRESHOLDS} {TRUTH}", MODELS),
    "richness": Command(f"richness {MODEL} {THRESHOLDS} -o {{out}}.csv", MODELS),
    "checklist": Command(f"checklist {MODEL} {THRESHOLDS} --area {{shared}}/area.geojson", MODELS),
    "prior": Command(f"prior {MODEL} {{input}}/photos.csv -o {{out}}.csv", MODELS),
    "compare": Command(COMPARE_TEMPLATE, PER_SPECIES_MODELS),
    "compare rules": Command(
        f"{COMPARE_TEMPLATE} --rules lpt-r,target,oracle {TRUTH}",
        ["auto", "sinr"],
    ),
    "explain": Command(f"explain {MODEL} {{input}}/occurrences.csv -o {{out}}", WITH_LAYERS),
    "project": Command(
        f"project {MODEL} {{input}}/occurrences.csv {THRESHOLDS} --onto {{shared}}/future -o {{out}}",
        WITH_LAYERS,
    ),
    "plot": Command("plot {map} -o {out}", ["auto"], takes_layers=False),
    "lambdas": Command(f"lambdas {MODEL} -o {{out}}", ["maxent"], takes_layers=False),
    "info": Command(f"info {MODEL}", MODELS, takes_layers=False),
}


@dataclass
class Sweep:
    directory: Path
    threads: int
    species_counts: tuple[int, int]
    is_quick: bool

    def generate_inputs(self, function_name: str, directory: Path) -> None:
        """Calls sweep_inputs.`function_name` in a child process, to keep this process's memory small."""
        code = f"import pathlib, sys, sweep_inputs; sweep_inputs.{function_name}(pathlib.Path(sys.argv[1]))"
        subprocess.run([sys.executable, "-c", code, directory], cwd=BENCH_DIRECTORY, check=True)

    def get_input_directory(self, species: int) -> Path:
        directory = self.directory / str(species)
        if not directory.exists():
            records = species * RECORDS_PER_SPECIES
            measure_command(
                PROGRAM, "simulate", "--species", species, "--records", records, "-o", directory, "-q"
            )
        return directory

    def measure_run(self, name: str, model: str, species: int) -> Usage:
        command, input_directory = COMMANDS[name], self.get_input_directory(species)
        map_directory, output_directory = input_directory / model, self.directory / "outputs"
        if model and not (input_directory / "points.csv").exists():
            self.generate_inputs("write_points_and_photos", input_directory)
        if name != "map" and "{map}" in command.template and not map_directory.exists():
            self.measure_run("map", model, species)
        output_directory.mkdir(exist_ok=True)
        paths = {
            "input": input_directory,
            "map": map_directory,
            "shared": self.directory,
            "out": output_directory / "out",
        }
        arguments = [
            argument.format(model=model, species=species, records=species * RECORDS_PER_SPECIES, **paths)
            for argument in command.template.split()
        ]
        if command.takes_layers and model in WITH_LAYERS:
            arguments += ["--layers", str(self.directory / "layers")]
        if self.is_quick and model == "sinr" and "{model}" in command.template:
            arguments += ["--width", "32"]
        usage = measure_command(PROGRAM, *arguments, "--threads", self.threads, "--quiet", "--force")
        shutil.rmtree(output_directory)
        return usage

    def time_baseline(self, name: str, model: str, species: int, rangekit_usage: Usage) -> str:
        if name not in ("clean", "fit"):
            return ""
        records = self.get_input_directory(species) / "occurrences.csv"
        fields = measure_command(
            sys.executable, BENCH_DIRECTORY / "sweep_baselines.py", records, model or name
        ).output.split(maxsplit=1)
        if not fields:
            return ""
        seconds, baseline_name = float(fields[0]), fields[1].strip()
        return f"{baseline_name}: {seconds:.2f}, or {seconds / rangekit_usage.cpu_seconds:.1f} times"

    def measure_row(self, name: str, model: str) -> str:
        species = self.species_counts[0 if model else 1]
        small, large = (self.measure_run(name, model, count) for count in (species, SIZE_RATIO * species))
        cells = [
            f"`{name}`",
            model and f"`{model}`",
            *(f"{value:.2f}" for value in (small.cpu_seconds, large.cpu_seconds, large.seconds)),
            f"{large.cpu_seconds / small.cpu_seconds:.1f}",
            *(f"{usage.peak_mb:.0f}" for usage in (small, large)),
            "" if self.is_quick else self.time_baseline(name, model, species, small),
        ]
        return f"| {' | '.join(cells)} |"


def select_rows(options: argparse.Namespace) -> Iterator[tuple[str, str]]:
    for name in options.commands or COMMANDS:
        default_models = QUICK_MODELS if options.quick and name != "map" else MODELS
        models = COMMANDS[name].models
        if models is None and not options.models:
            yield name, ""
        yield from ((name, model) for model in models or [] if model in (options.models or default_models))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--quick",
        action="store_true",
        help="small inputs and network, a model of each family, and no baselines",
    )
    parser.add_argument("--commands", nargs="+", choices=COMMANDS, metavar="NAME", help="only these rows")
    parser.add_argument("--models", nargs="+", choices=MODELS, metavar="NAME")
    parser.add_argument("--species", type=int, help="species count of the small input")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="keep the inputs and maps here, for another run"
    )
    options = parser.parse_args()
    species_counts = (
        (options.species, options.species)
        if options.species
        else QUICK_SPECIES_COUNTS
        if options.quick
        else SPECIES_COUNTS
    )
    with tempfile.TemporaryDirectory() as temporary_directory:
        sweep = Sweep(
            (options.keep or Path(temporary_directory)).resolve(),
            options.threads,
            species_counts,
            options.quick,
        )
        sweep.directory.mkdir(exist_ok=True)
        if not (sweep.directory / "area.geojson").exists():
            sweep.generate_inputs("write_common_inputs", sweep.directory)
        print(
            f"Small inputs have {species_counts[0]} species with a model,"
            f" and {species_counts[1]} without.\n\n{HEADER}"
        )
        for name, model in select_rows(options):
            print(sweep.measure_row(name, model), flush=True)


if __name__ == "__main__":
    main()
