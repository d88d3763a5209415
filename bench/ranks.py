"""Times complete commands on one thread, on two threads, and on two single-threaded MPI ranks.

It needs `make mpi` and an idle machine. The ranks' times include starting MPI.
"""

import argparse
import tempfile
from pathlib import Path

from run import BENCH_DIRECTORY, PROGRAM, find_inputs, measure_command

LAUNCHERS: dict[str, tuple[list[object], int]] = {
    "one thread": ([PROGRAM], 1),
    "two threads": ([PROGRAM], 2),
    "two ranks": ([BENCH_DIRECTORY.parent / "mpi" / "local-mpirun", 2, PROGRAM.with_name("rangekit-mpi")], 1),
}
JOBS: dict[str, list[object]] = {
    "sinr": ["fit", "--model", "sinr", "--epochs", 1],
    "maxent": ["fit", "--model", "maxent"],
    "default": ["map"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", choices=JOBS, help="(default: all)")
    parser.add_argument("--records", type=Path, help="another table of species,longitude,latitude")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        records, layers = find_inputs(options.records, Path(directory))
        for name in options.jobs or [name for name in JOBS if layers or name != "maxent"]:
            job = [*JOBS[name], records, *([] if name == "sinr" else layers), "-q"]
            print(*JOBS[name])
            seconds = []
            for index, (launcher_name, (launcher, threads)) in enumerate(LAUNCHERS.items()):
                output = Path(directory) / f"{name}-{index}"
                seconds.append(measure_command(*launcher, *job, "--threads", threads, "-o", output).seconds)
                print(
                    f"  {launcher_name}: {seconds[-1]:.1f} s, {seconds[0] / seconds[-1]:.2f} times as fast",
                    flush=True,
                )


if __name__ == "__main__":
    main()
