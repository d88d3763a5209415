"""Checks `rangekit prior` against NumPy, and times it at the size of Dorm et al. (2024).

The classifier is SIMULATED throughout and uses no images, so the gain shows that the prior works, and says
nothing about a real classifier. The points and true species are held-out records: those of
$RANGEKIT_DATA/inat, or simulated records if that variable is unset.
"""

import argparse
import os
import re
import resource
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from run import PROGRAM
from sinr_fixtures import CONVERTER, get_taxon_name, run_command, write_checkpoint
from torch_sinr import encode_coordinates, sample_random_points

CANDIDATE_COUNT, DELTA = 20, 0.01
HELDOUT_RECORD_COUNT, UNMODELLED_SPECIES_COUNT = 10_000, 10
PAPER_PHOTO_COUNT, PAPER_SPECIES_COUNT, TARGET_SECONDS = 283_000, 47_375, 10
RNG = np.random.default_rng(1)


@dataclass
class Photos:
    points: pd.DataFrame
    labels: NDArray[Any]
    classes: NDArray[Any]  # [photo, candidate], like `probabilities`; by ascending probability
    probabilities: NDArray[Any]

    def save(self, directory: Path, taxa: NDArray[Any]) -> Path:
        self.points[["longitude", "latitude"]].to_csv(directory / "geo_prior_model_meta.csv", index=False)
        arrays: dict[str, Any] = {"probs": self.probabilities, "inds": self.classes, "labels": self.labels}
        np.savez_compressed(directory / "preds.npz", model_to_taxa=taxa, **arrays)
        return directory / "preds.npz"


def simulate_classifier(points: pd.DataFrame, labels: NDArray[Any], class_count: int) -> Photos:
    """Returns predictions that confuse each label with its neighbours in name order, often congeners."""
    classes = (labels[:, None] + np.arange(CANDIDATE_COUNT) - CANDIDATE_COUNT // 2) % class_count
    logits = RNG.normal(size=classes.shape) + 2.7 * (classes == labels[:, None])
    probabilities = (np.exp(logits) / np.exp(logits).sum(1, keepdims=True)).astype(np.float32)
    order = probabilities.argsort(1)
    return Photos(
        points, labels, np.take_along_axis(classes, order, 1), np.take_along_axis(probabilities, order, 1)
    )


def check_against_numpy(
    photos: Photos, names: NDArray[Any], priors: NDArray[Any], directory: Path, *command: object
) -> bool:
    """Returns whether `command` matches NumPy for `priors` [photo, class], and improves the accuracy."""
    ranking, by_species = directory / "ranking.csv", directory / "by_species.csv"
    stdout = run_command(
        PROGRAM, "prior", *command, "-o", ranking, "--per-species", by_species, "--force", "-q"
    )
    smoothed_priors = np.minimum(np.take_along_axis(priors, photos.classes, 1).astype(float) + DELTA, 1)
    weights = photos.probabilities * smoothed_priors
    top_classes = np.take_along_axis(photos.classes, weights.argmax(1)[:, None], 1)[:, 0]
    is_correct = pd.DataFrame(
        {"alone": photos.classes[:, -1] == photos.labels, "prior": top_classes == photos.labels}
    )
    actual_ranking = pd.read_csv(ranking)
    mismatch_count = (
        actual_ranking.loc[actual_ranking["rank"] == 1, "species"].to_numpy() != names[top_classes]
    ).sum()
    posteriors = -np.sort(-weights / weights.sum(1, keepdims=True))
    max_error = np.abs(actual_ranking["posterior"].to_numpy() - posteriors.ravel()).max()
    table = pd.read_csv(by_species)[["top1_classifier", "top1_prior"]]
    tables_match = np.allclose(table, is_correct.groupby(photos.labels).mean(), atol=1e-6)
    classifier_accuracy, prior_accuracy = (f"{100 * accuracy:.2f}" for accuracy in is_correct.mean())
    print(f"    {stdout}    NumPy: {classifier_accuracy} and {prior_accuracy};", end="")
    print(f" {mismatch_count} top classes differ;", end="")
    print(f" posteriors within {max_error:.0e};", end="")
    print(f" each species' accuracy {'equal' if tables_match else 'DIFFERS'}")
    is_equal = (
        re.findall(r"\d+\.\d+", stdout)[:2] == [classifier_accuracy, prior_accuracy]
        and tables_match
        and max_error < 1e-6
    )
    return bool(is_equal and mismatch_count == 0 and float(prior_accuracy) > float(classifier_accuracy))


def check_model(directory: Path, photos: Photos, names: NDArray[Any], *options: object) -> bool:
    model_path, thresholds_path, scores_path = (
        directory / "model.safetensors",
        directory / "thresholds.csv",
        directory / "scores.csv",
    )
    predictions, points_path = directory / "preds.npz", directory / "geo_prior_model_meta.csv"
    run_command(PROGRAM, "fit", directory / "train.csv", "-o", model_path, "--force", "-q", *options)
    run_command(
        PROGRAM, "threshold", model_path, directory / "train.csv", "-o", thresholds_path, "--force", "-q"
    )
    run_command(
        PROGRAM,
        "predict",
        model_path,
        "--points",
        points_path,
        "--mask",
        "none",
        "-o",
        scores_path,
        "--force",
        "-q",
    )
    scores = pd.read_csv(scores_path).reindex(columns=names).to_numpy(np.float32)
    thresholds = (
        pd.read_csv(thresholds_path, index_col="species")["threshold"].reindex(names).to_numpy(np.float32)
    )
    command = [model_path, predictions, "--mask", "none"]
    print(f"  {' '.join(map(str, options))}, continuous")
    continuous_passed = check_against_numpy(photos, names, np.nan_to_num(scores, nan=1), directory, *command)
    print(f"  {' '.join(map(str, options))}, binary")
    in_range = np.isnan(scores) | (scores >= thresholds)
    return (
        check_against_numpy(photos, names, in_range, directory, *command, "--thresholds", thresholds_path)
        and continuous_passed
    )


def check_accuracy(directory: Path) -> bool:
    data = os.environ.get("RANGEKIT_DATA")
    if not data:
        print("RANGEKIT_DATA is unset, so real records are skipped.")
        run_command(PROGRAM, "simulate", "--species", 100, "-o", directory, "-q")
    records = pd.read_csv(
        Path(data) / "inat" / "occurrences.csv.gz" if data else directory / "occurrences.csv"
    )
    records = records[["species", "longitude", "latitude"]].sample(frac=1, random_state=1)
    names = np.array(sorted(records["species"].unique()))
    heldout_records, train = records[:HELDOUT_RECORD_COUNT], records[HELDOUT_RECORD_COUNT:]
    unmodelled_species = RNG.choice(names, UNMODELLED_SPECIES_COUNT, replace=False)
    train[~train["species"].isin(unmodelled_species)].to_csv(directory / "train.csv", index=False)
    photos = simulate_classifier(
        heldout_records, np.searchsorted(names, heldout_records["species"].to_numpy(str)), len(names)
    )
    photos.save(directory, names)
    print(
        f"A simulated classifier's top {CANDIDATE_COUNT} at {HELDOUT_RECORD_COUNT} held-out records", end=""
    )
    print(f" of {len(names)} species, {UNMODELLED_SPECIES_COUNT} of which the models lack")
    small_network = ["--width", 64, "--blocks", 2, "--epochs", 3, "--learning-rate", 0.005]
    auto_passed = check_model(directory, photos, names, "--model", "auto")
    return check_model(directory, photos, names, "--model", "sinr", *small_network) and auto_passed


def time_prior(title: str, *arguments: object) -> None:
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    run_command(PROGRAM, "prior", *arguments, "--force", "-q")
    seconds, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"  {title}: {seconds:.1f} s (target under {TARGET_SECONDS}), {cpu_seconds:.1f} s of CPU time")


@torch.no_grad()
def time_sinr(directory: Path, threads: int) -> bool:
    ids = list(range(1, PAPER_SPECIES_COUNT + 1))
    network = write_checkpoint(directory, ids)
    model, ranking = directory / "sinr.safetensors", directory / "ranking.csv"
    run_command(*CONVERTER, directory / "model.pt", "-o", model, "--taxa", directory / "taxa.json")
    points = sample_random_points(PAPER_PHOTO_COUNT).double()
    table = pd.DataFrame(points.numpy(), columns=["longitude", "latitude"])
    photos = simulate_classifier(
        table, RNG.integers(PAPER_SPECIES_COUNT, size=PAPER_PHOTO_COUNT), PAPER_SPECIES_COUNT
    )
    arguments = [model, photos.save(directory, np.array(ids)), "--threads", threads]
    print(f"The top {CANDIDATE_COUNT} of {PAPER_PHOTO_COUNT} photos,", end="")
    print(f" against SINR with random weights for {PAPER_SPECIES_COUNT} species")
    time_prior("accuracy only", *arguments)
    time_prior("writing every row", *arguments, "-o", ranking)

    sample_size = 2000
    heads = network.class_emb.weight[photos.classes[:sample_size]]
    scores = (
        (heads @ network.feats(encode_coordinates(points[:sample_size]))[:, :, None])[:, :, 0]
        .sigmoid()
        .numpy()
    )
    top_columns = (photos.probabilities[:sample_size] * np.minimum(scores + DELTA, 1)).argmax(1)
    expected = [
        get_taxon_name(ids[photos.classes[photo, column]]) for photo, column in enumerate(top_columns)
    ]
    mismatch_count = (
        pd.read_csv(ranking, nrows=sample_size * CANDIDATE_COUNT)["species"][::CANDIDATE_COUNT] != expected
    ).sum()
    print(f"  {mismatch_count} of the first {sample_size} top classes differ from PyTorch's")
    return bool(mismatch_count == 0)


def time_auto(directory: Path, threads: int) -> None:
    """Times the default model, fitted on a Gaussian cluster around a random land point per species."""
    records_per_species = 60
    run_command(
        PROGRAM,
        "simulate",
        "--species",
        200,
        "--records",
        PAPER_SPECIES_COUNT,
        "-o",
        directory / "land",
        "-q",
    )
    centres = pd.read_csv(directory / "land" / "occurrences.csv")[["longitude", "latitude"]].to_numpy()
    centres = RNG.choice(centres, PAPER_SPECIES_COUNT)
    labels = np.concatenate(
        [
            np.arange(PAPER_SPECIES_COUNT).repeat(records_per_species),
            RNG.integers(PAPER_SPECIES_COUNT, size=PAPER_PHOTO_COUNT),
        ]
    )
    points = (
        (centres[labels] + RNG.normal(scale=2, size=(len(labels), 2))).clip([-180, -90], [180, 90]).round(4)
    )
    records = pd.DataFrame(points, columns=["longitude", "latitude"]).assign(species=labels)
    records[:-PAPER_PHOTO_COUNT].to_csv(directory / "many.csv", index=False)
    model = directory / "auto.safetensors"
    run_command(
        PROGRAM, "fit", directory / "many.csv", "--trust-coordinates", "-o", model, "--threads", threads, "-q"
    )
    photos = simulate_classifier(
        records[-PAPER_PHOTO_COUNT:], labels[-PAPER_PHOTO_COUNT:], PAPER_SPECIES_COUNT
    )
    arguments = [model, photos.save(directory, np.arange(PAPER_SPECIES_COUNT)), "--threads", threads]
    print(
        f"The same against the default model, fitted on {records_per_species} simulated records per species"
    )
    time_prior("writing every row", *arguments, "-o", directory / "ranking.csv")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=["accuracy", "sinr", "auto"], help="(default: all)")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    parts = options.parts or ["accuracy", "sinr", "auto"]
    torch.manual_seed(1)
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as directory:
        passed = "accuracy" not in parts or check_accuracy(Path(directory))
        passed &= "sinr" not in parts or time_sinr(Path(directory), options.threads)
        if "auto" in parts:
            time_auto(Path(directory), options.threads)
    sys.exit(0 if passed else "A check failed.")


if __name__ == "__main__":
    main()
