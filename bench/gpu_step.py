"""Times PyTorch's training steps on a GPU, against rangekit's times from bench/gpu/run.

PyTorch uses its fused Adam, generates its batches on the GPU, and does not synchronize between steps.
"""

import argparse
import time
from pathlib import Path

import torch
from torch_sinr import BATCH_SIZE, LEARNING_RATE, Sinr, encode_coordinates, sample_random_points
from torch_step import LOSSES

WARM_UP_STEPS = 3


def measure_seconds_per_step(loss: str, species_count: int, step_count: int) -> float:
    model = Sinr(species_count)
    optimiser = torch.optim.Adam(model.parameters(), LEARNING_RATE, fused=True)

    def run_steps(count: int) -> float:
        for _ in range(count):
            inputs, species = (
                encode_coordinates(sample_random_points(BATCH_SIZE)),
                torch.randint(species_count, (BATCH_SIZE,)),
            )
            optimiser.zero_grad()
            LOSSES[loss](model, inputs, species).backward()
            optimiser.step()
        model.class_emb.weight[0, 0].item()  # synchronizes with the GPU
        return time.perf_counter()

    start = run_steps(WARM_UP_STEPS)
    return (run_steps(step_count) - start) / step_count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("species", type=int)
    parser.add_argument("times", type=Path, help="rangekit's times: tab-separated loss, seconds and remark")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--steps", type=int, default=100)
    options = parser.parse_args()
    torch.set_default_device(options.device)
    torch.set_float32_matmul_precision("highest")
    pytorch_seconds = {
        loss: measure_seconds_per_step(loss, options.species, options.steps) for loss in LOSSES
    }
    print(f"\nAgainst PyTorch {torch.__version__} in float32 (the target speed-up for full is 2):")
    for loss, seconds, remark in (line.split("\t") for line in options.times.read_text().splitlines()):
        speedup = pytorch_seconds[loss] / float(seconds)
        print(f"{loss}\t{pytorch_seconds[loss]:.6f}\trangekit is {speedup:.2f} times as fast {remark}")


if __name__ == "__main__":
    main()
