"""Times training steps of SINR in PyTorch, on random records, for bench/step.py. Prints each step's seconds.

As in the published code, `ssdl` and `slds` score every species and then select the scores that they need.
"""

import argparse
import time

import torch
from torch import Tensor
from torch_sinr import (
    BATCH_SIZE,
    LEARNING_RATE,
    LOG_EPSILON,
    Sinr,
    compute_full_loss,
    encode_coordinates,
    sample_random_points,
)


def compute_paired_loss(presence_scores: Tensor, absence_scores: Tensor) -> Tensor:
    return -(torch.log(presence_scores + LOG_EPSILON) + torch.log(1 + LOG_EPSILON - absence_scores)).mean()


def compute_ssdl_loss(model: Sinr, inputs: Tensor, species: Tensor) -> Tensor:
    scores = model(torch.cat([inputs, encode_coordinates(sample_random_points(BATCH_SIZE))]))
    presence_scores, absence_scores = scores[torch.arange(2 * BATCH_SIZE), species.repeat(2)].split(
        BATCH_SIZE
    )
    return compute_paired_loss(presence_scores, absence_scores)


def compute_slds_loss(model: Sinr, inputs: Tensor, species: Tensor) -> Tensor:
    scores = model(inputs)
    species_count = scores.shape[1]
    other_species = (species + torch.randint(1, species_count, (BATCH_SIZE,))) % species_count
    presence_scores, absence_scores = scores[
        torch.arange(BATCH_SIZE).repeat(2), torch.cat([species, other_species])
    ].split(BATCH_SIZE)
    return compute_paired_loss(presence_scores, absence_scores)


LOSSES = {"full": compute_full_loss, "ssdl": compute_ssdl_loss, "slds": compute_slds_loss}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("loss", choices=LOSSES)
    for name in ("species", "steps", "threads"):
        parser.add_argument(name, type=int)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    torch.manual_seed(1)
    model = Sinr(options.species)
    optimiser = torch.optim.Adam(model.parameters(), LEARNING_RATE)
    for _ in range(options.steps):
        start = time.perf_counter()
        inputs, species = (
            encode_coordinates(sample_random_points(BATCH_SIZE)),
            torch.randint(options.species, (BATCH_SIZE,)),
        )
        optimiser.zero_grad()
        LOSSES[options.loss](model, inputs, species).backward()
        optimiser.step()
        print(time.perf_counter() - start)


if __name__ == "__main__":
    main()
