"""Times one SINR training step, at the published size, against PyTorch. Run it on an idle machine.

Each time is the median over the steps after one warm-up step. The records are random, because the cost of a
step does not depend on their coordinates.
"""

import argparse
import statistics
import sys

from run import BENCH_DIRECTORY, PROGRAM, measure_command, print_speedup

# Each case is the loss, the species count, the timed step count and the target speed-up.
CASES = [
    ("full", 500, 9, 2),
    ("full", 5000, 5, 2.7),
    ("full", 47_375, 3, 3.5),
    ("ssdl", 47_375, 3, 20),
    ("slds", 47_375, 3, 20),
]


def time_steps(*command: object) -> tuple[float, float]:
    usage = measure_command(*command)
    return statistics.median(map(float, usage.output.split()[1:])), usage.peak_mb


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=2)
    threads = parser.parse_args().threads
    for loss, species_count, step_count, target_speedup in CASES:
        arguments = [loss, species_count, 1 + step_count, threads]
        rangekit_seconds, rangekit_mb = time_steps(PROGRAM.with_name("bench-step_timer"), *arguments)
        pytorch_seconds, pytorch_mb = time_steps(
            sys.executable, BENCH_DIRECTORY / "torch_step.py", *arguments
        )
        print_speedup(
            f"A step of {loss} at {species_count:,} species",
            rangekit_seconds,
            pytorch_seconds,
            target_speedup,
        )
        print(f"  peak memory: rangekit {rangekit_mb:.0f} MB, PyTorch {pytorch_mb:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
