"""For bench/sweep.py: prints the CPU seconds and name of the baseline of `clean` or of a model's `fit`.

    sweep_baselines.py RECORDS clean|MODEL

It prints nothing if there is no baseline. The per-species baselines start from tables of the layers' values,
with all species' records as the background.
"""

import sys
import tempfile
import time
from pathlib import Path

import classic
import jpype
import pandas as pd
import recipe
import torch
from sweep_inputs import LAYER_COUNT, compute_layer_value
from torch_sinr import EPOCHS, Sinr

BACKGROUND_ROW_COUNT = 10_000


def time_per_species_baseline(baseline: classic.Baseline, path: Path) -> float:
    table = pd.read_csv(path).set_axis(["species", "x", "y"], axis=1)
    table["species"] = table["species"].str.replace(" ", "_")
    for layer in range(LAYER_COUNT):
        table[f"layer{layer}"] = [
            compute_layer_value(layer, x, y) for x, y in zip(table.x, table.y, strict=True)
        ]
    background = table.sample(min(len(table), BACKGROUND_ROW_COUNT), random_state=1).assign(
        species="background"
    )
    datasets = [
        classic.SpeciesDataset(rows, background, background, rows[:10], [])
        for _, rows in table.groupby("species")
    ]
    jpype.startJVM(
        "-Djava.awt.headless=true", "-XX:+UseSerialGC", classpath=[classic.MAXENT_JAR, classic.WEKA_JAR]
    )
    with tempfile.TemporaryDirectory() as directory:
        baseline.time_species(datasets[0], Path(directory))
        return sum(baseline.time_species(dataset, Path(directory)) for dataset in datasets)


def main() -> None:
    path, task = Path(sys.argv[1]), sys.argv[2]
    torch.set_num_threads(1)
    # Creating the first optimiser imports much of PyTorch, so do that before timing.
    torch.optim.Adam([torch.zeros(1)])
    start, baseline = time.process_time(), classic.BASELINES.get(task)
    if task == "clean":
        pd.read_csv(path)
        print(time.process_time() - start, "pandas, only reading")
    elif task == "sinr":
        records = recipe.read_records(path)
        recipe.train_model(Sinr(len(records.names)), records, EPOCHS)
        print(time.process_time() - start, "PyTorch, without layers")
    elif baseline and (classic.WEKA_JAR.exists() or not baseline.name.startswith("Weka")):
        print(time_per_species_baseline(baseline, path), baseline.name)


if __name__ == "__main__":
    main()
