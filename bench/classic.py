"""Measures the CPU seconds of each per-species model and its baseline on $RANGEKIT_DATA/disdat.

rangekit's times are for the complete `fit` and `predict` commands. The baselines' times exclude starting
Python, R or Java, and Java first warms up on one species. All but maxent.jar's also exclude reading and
writing. Every implementation uses one thread.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import jpype
import numpy as np
import pandas as pd
from run import PROGRAM
from sklearn.ensemble import RandomForestClassifier

MAXENT_JAR = Path(sys.prefix) / "lib" / "R" / "library" / "dismo" / "java" / "maxent.jar"
WEKA_JAR = Path("/usr/share/java/weka.jar")
RSCRIPT = Path(sys.prefix) / "bin" / "Rscript"
CATEGORICAL = {"CAN": ["ontveg"], "NSW": ["vegsys"], "NZ": ["age", "toxicats"], "SWI": ["calc"]}
MAXENT_FLAGS = "autorun novisible nowarnings noaskoverwrite noplots nopictures nowriteclampgrid threads=1"
RANGER_SCRIPT = (
    "library(ranger); a <- commandArgs(TRUE); d <- read.csv(a[1]); t <- read.csv(a[2]); "
    "d$present <- factor(d$present); fraction <- min(table(d$present)) / nrow(d); "
    "s <- system.time(predict(ranger(present ~ ., d, num.trees = 1000, probability = TRUE, "
    "sample.fraction = c(fraction, fraction), num.threads = 1), t, num.threads = 1)); cat(s[[1]] + s[[2]])"
)


@dataclass
class SpeciesDataset:
    """One species' tables, each with the columns species or site id, x, y and the predictors."""

    presences: pd.DataFrame
    background: pd.DataFrame
    target_group: pd.DataFrame
    survey: pd.DataFrame
    categorical: list[str]

    def build_training_table(self, background: pd.DataFrame) -> pd.DataFrame:
        rows = pd.concat([self.presences, background]).iloc[:, 3:]
        return rows.assign(present=(np.arange(len(rows)) < len(self.presences)).astype(int))


def read_datasets(
    disdat_directory: Path, all_species: pd.DataFrame, selected_species: pd.DataFrame
) -> Iterator[SpeciesDataset]:
    read_cached_csv = cache(pd.read_csv)
    for row in selected_species.itertuples():
        directory = disdat_directory / row.region
        records, background = (
            read_cached_csv(directory / "presences.csv.gz"),
            read_cached_csv(directory / "background.csv.gz"),
        )
        group = all_species.species[(all_species.region == row.region) & (all_species.group == row.group)]
        yield SpeciesDataset(
            records[records.species == row.species].drop_duplicates(["x", "y"]),
            background,
            records[records.species.isin(group)].drop_duplicates(["x", "y"]).assign(species="background"),
            read_cached_csv(directory / row.survey_file).iloc[:, : background.shape[1]],
            CATEGORICAL.get(row.region, []),
        )


def time_rangekit(
    disdat_directory: Path, selected_species: pd.DataFrame, model: str, scratch_directory: Path
) -> float:
    def run_rangekit(*arguments: object, species: pd.DataFrame) -> None:
        common_options = ["--species", ",".join(species.species), "--threads", "1", "--quiet", "--force"]
        subprocess.run([PROGRAM, *map(str, arguments), *common_options], check=True)

    def get_child_cpu_seconds() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start, model_path = get_child_cpu_seconds(), scratch_directory / "model.safetensors"
    for region, species in selected_species.groupby("region"):
        directory = disdat_directory / region
        options = ["--model", model, "--background", directory / "background.csv.gz"]
        options += ["--categorical", ",".join(CATEGORICAL[region])] if region in CATEGORICAL else []
        options += ["--groups", disdat_directory / "species.csv"] if model == "ensemble" else []
        run_rangekit("fit", directory / "presences.csv.gz", *options, "-o", model_path, species=species)
        for survey, group in species.groupby("survey_file"):
            run_rangekit(
                "predict",
                model_path,
                "--points",
                directory / survey,
                "-o",
                scratch_directory / "scores.csv",
                species=group,
            )
    return get_child_cpu_seconds() - start


def time_maxent(
    dataset: SpeciesDataset, scratch_directory: Path, background: pd.DataFrame | None = None
) -> float:
    arguments = [*MAXENT_FLAGS.split(), f"outputdirectory={scratch_directory}"]
    arguments += [f"togglelayertype={name}" for name in dataset.categorical]
    for flag, table in [
        ("samplesfile", dataset.presences),
        ("environmentallayers", dataset.background if background is None else background),
        ("projectionlayers", dataset.survey),
    ]:
        table.to_csv(scratch_directory / f"{flag}.csv", index=False)
        arguments.append(f"{flag}={scratch_directory / flag}.csv")
    start = time.process_time()
    settings = jpype.JClass("density.Params")()
    settings.readFromArgs(arguments)
    settings.setSelections()
    runner = jpype.JClass("density.Runner")(settings)
    runner.start()
    runner.end()
    seconds = time.process_time() - start
    # The jar reports a failure only in its log, so raise an error if its output file is missing.
    (scratch_directory / f"{dataset.presences.species.iloc[0]}_projectionlayers.csv").unlink()
    return seconds


def time_ranger(
    dataset: SpeciesDataset, scratch_directory: Path, background: pd.DataFrame | None = None
) -> float:
    dataset.build_training_table(dataset.background if background is None else background).to_csv(
        scratch_directory / "training.csv", index=False
    )
    dataset.survey.to_csv(scratch_directory / "survey.csv", index=False)
    return float(
        subprocess.check_output(
            [
                RSCRIPT,
                "-e",
                RANGER_SCRIPT,
                scratch_directory / "training.csv",
                scratch_directory / "survey.csv",
            ]
        )
    )


def time_maxent_and_ranger(dataset: SpeciesDataset, scratch_directory: Path) -> float:
    return time_maxent(dataset, scratch_directory, dataset.target_group) + time_ranger(
        dataset, scratch_directory, dataset.target_group
    )


def time_scikit_learn(dataset: SpeciesDataset, _: Path) -> float:
    rows = dataset.build_training_table(dataset.background)
    start = time.process_time()
    forest = RandomForestClassifier(100, random_state=1).fit(rows.iloc[:, :-1], rows.present)
    forest.predict_proba(dataset.survey.iloc[:, 3:])
    return time.process_time() - start


def time_weka(classifier: str, options: list[str], dataset: SpeciesDataset, _: Path) -> float:
    training_rows = dataset.build_training_table(dataset.background)
    rows = pd.concat([training_rows, dataset.survey.iloc[:, 3:].assign(present=0)])
    arff_text = "@relation species\n"
    for name in rows:
        is_nominal = name in [*dataset.categorical, "present"]
        attribute_type = "{" + ",".join(map(str, sorted(set(rows[name])))) + "}" if is_nominal else "numeric"
        arff_text += f"@attribute {name} {attribute_type}\n"
    arff_text += "@data\n" + rows.to_csv(header=False, index=False)
    instances_class: Any = jpype.JClass("weka.core.Instances")
    all_instances = instances_class(jpype.JClass("java.io.StringReader")(arff_text))
    all_instances.setClassIndex(all_instances.numAttributes() - 1)
    train, test = (
        instances_class(all_instances, 0, len(training_rows)),
        instances_class(all_instances, len(training_rows), len(dataset.survey)),
    )
    start = time.process_time()
    model = jpype.JClass(f"weka.classifiers.{classifier}")()
    model.setOptions(options)
    model.buildClassifier(train)
    jpype.JClass("weka.classifiers.Evaluation")(train).evaluateModel(model, test)
    return time.process_time() - start


@dataclass
class Baseline:
    name: str
    time_species: Callable[[SpeciesDataset, Path], float]
    target_speedup: float


J48 = Baseline("Weka J48 -U -A", partial(time_weka, "trees.J48", ["-U", "-A"]), 3)
BASELINES = {
    "maxent": Baseline("maxent.jar", time_maxent, 15),
    "forest-balanced": Baseline("ranger, balanced", time_ranger, 5),
    "ensemble": Baseline("maxent.jar and ranger, target-group background", time_maxent_and_ranger, 5),
    "forest": Baseline("scikit-learn", time_scikit_learn, 2),
    "hddt": J48,
    "c45": J48,
    "cart": Baseline("Weka SimpleCart -U", partial(time_weka, "trees.SimpleCart", ["-U"]), 3),
    "logistic": Baseline("Weka Logistic", partial(time_weka, "functions.Logistic", []), 3),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", choices=BASELINES, help="(default: all)")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="use every Nth species")
    parser.add_argument("--weka", type=Path, default=WEKA_JAR, help="the jar of Weka 3.6")
    options = parser.parse_args()
    if "RANGEKIT_DATA" not in os.environ:
        print("RANGEKIT_DATA is unset, so the per-species models are skipped.")
        return
    disdat_directory = Path(os.environ["RANGEKIT_DATA"]) / "disdat"
    all_species = pd.read_csv(disdat_directory / "species.csv")
    selected_species = all_species[:: options.every]
    datasets = list(read_datasets(disdat_directory, all_species, selected_species))
    jpype.startJVM("-Djava.awt.headless=true", "-XX:+UseSerialGC", classpath=[MAXENT_JAR, options.weka])
    print(f"CPU seconds to fit and predict {len(selected_species)} of {len(all_species)} species")
    seconds_by_baseline: dict[str, float] = {}
    with tempfile.TemporaryDirectory() as directory:
        scratch_directory = Path(directory)
        for model in options.models or BASELINES:
            baseline = BASELINES[model]
            if baseline.name.startswith("Weka") and not options.weka.exists():
                print(f"  {model}: skipped, as there is no {options.weka}; install Weka or give --weka")
                continue
            rangekit_seconds = time_rangekit(disdat_directory, selected_species, model, scratch_directory)
            if baseline.name not in seconds_by_baseline:
                baseline.time_species(datasets[0], scratch_directory)
                seconds_by_baseline[baseline.name] = sum(
                    baseline.time_species(dataset, scratch_directory) for dataset in datasets
                )
            baseline_seconds = seconds_by_baseline[baseline.name]
            line = f"  {model} {rangekit_seconds:.2f}, {baseline.name} {baseline_seconds:.1f}"
            line += f": {baseline_seconds / rangekit_seconds:.1f} times as fast"
            line += f" (target {baseline.target_speedup:g})"
            if options.every > 1:
                all_species_seconds = time_rangekit(disdat_directory, all_species, model, scratch_directory)
                line += f"; rangekit on all {all_species_seconds:.2f}"
            print(line, flush=True)


if __name__ == "__main__":
    main()
