"""Measures the speed and memory of `rangekit clean`, against pandas reading the same columns.

rangekit's time is for the complete command: starting, reading, filtering, sorting and writing the result.
pandas' time is for `read_csv` only. Each time is the minimum of several runs on a cached file.
"""

import csv
import os
import string
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from run import PROGRAM

REPEAT_COUNT = 3
SPECIES_COUNT = 2000
SMALL_ROW_COUNT, GBIF_ROW_COUNT, CHUNK_ROW_COUNT = 1_000_000, 2_000_000, 100_000
SHORT_ROW = "{name},{longitude},{latitude}\n"

# A GBIF simple download's 50 columns, with values of the usual lengths.
GBIF_ROW = {
    "gbifID": "4000000000",
    "datasetKey": "00000000-1111-2222-3333-444444444444",
    "occurrenceID": "urn:catalog:museum:collection:0123456789",
    "kingdom": "Animalia",
    "phylum": "Arthropoda",
    "class": "Insecta",
    "order": "Odonata",
    "family": "Aeshnidae",
    "genus": "Exemplum",
    "species": "{name}",
    "infraspecificEpithet": "",
    "taxonRank": "SPECIES",
    "scientificName": "{name} (Linnaeus, 1758)",
    "verbatimScientificName": "{name}",
    "verbatimScientificNameAuthorship": "(Linnaeus, 1758)",
    "countryCode": "FR",
    "locality": "{locality}",
    "stateProvince": "Occitanie",
    "occurrenceStatus": "PRESENT",
    "individualCount": "1",
    "publishingOrgKey": "55555555-6666-7777-8888-999999999999",
    "decimalLatitude": "{latitude}",
    "decimalLongitude": "{longitude}",
    "coordinateUncertaintyInMeters": "{uncertainty}",
    **dict.fromkeys(["coordinatePrecision", "elevation", "elevationAccuracy", "depth", "depthAccuracy"], ""),
    "eventDate": "2021-08-31T00:00:00",
    "day": "31",
    "month": "8",
    "year": "2021",
    "taxonKey": "1400000",
    "speciesKey": "1400000",
    "basisOfRecord": "{basis}",
    "institutionCode": "MUSEUM",
    "collectionCode": "Observations",
    "catalogNumber": "0123456789",
    **dict.fromkeys(["recordNumber", "identifiedBy", "dateIdentified"], ""),
    "license": "CC_BY_4_0",
    "rightsHolder": "",
    "recordedBy": "A. Observer",
    **dict.fromkeys(["typeStatus", "establishmentMeans"], ""),
    "lastInterpreted": "2023-04-20T21:35:05.130Z",
    "mediaType": "",
    "issue": "COORDINATE_ROUNDED",
}
# pandas reads only these, whereas rangekit also reads the columns that its filters need.
GBIF_COLUMNS = ["species", "decimalLongitude", "decimalLatitude"]

# A child's peak memory includes its parent's at the fork, so a small process starts rangekit.
PEAK_MEMORY_SCRIPT = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


# One string per row, padded with zero bytes. Formatting rows one by one would dominate the run time.
PaddedStrings = NDArray[np.uint8]


def select_strings(strings: list[str], indexes: NDArray[np.intp]) -> PaddedStrings:
    return np.array(strings, dtype="S").view(np.uint8).reshape(len(strings), -1)[indexes]


def format_six_decimals(values: NDArray[np.float64]) -> PaddedStrings:
    integer_part, fraction = np.divmod(np.rint(np.abs(values) * 1e6).astype(np.intp), 1_000_000)
    thousandths = [f"{number:03}" for number in range(1000)]
    return np.hstack(
        [
            select_strings(["", "-"], (values < 0).astype(np.intp)),
            select_strings([f"{number}." for number in range(181)], integer_part),
            select_strings(thousandths, fraction // 1000),
            select_strings(thousandths, fraction % 1000),
        ]
    )


def format_rows(row_template: str, fields: dict[str, PaddedStrings], row_count: int) -> bytes:
    columns = []
    for literal, name, _, _ in string.Formatter().parse(row_template):
        columns.append(select_strings([literal], np.zeros(row_count, np.intp)))
        if name:
            columns.append(fields[name])
    return np.hstack(columns).tobytes().translate(None, b"\0")


def write_records(path: Path, header: str, row_template: str, row_count: int) -> None:
    """Writes `row_count` spatially clustered records with skewed species frequencies, in random order."""
    rng = np.random.default_rng(1)
    letters = np.array(list("abcdefghilmnoprstuv"))
    name_parts = ["".join(rng.choice(letters, rng.integers(6, 12))) for _ in range(2 * SPECIES_COUNT)]
    names = [f"{name_parts[i].title()} {name_parts[SPECIES_COUNT + i]}" for i in range(SPECIES_COUNT)]
    centres = rng.uniform((-150, -50), (150, 60), (SPECIES_COUNT, 2))
    weights = 1 / np.arange(10, SPECIES_COUNT + 10)
    with path.open("wb") as file:
        file.write(f"{header}\n".encode())
        for start in range(0, row_count, CHUNK_ROW_COUNT):
            species = rng.choice(
                SPECIES_COUNT, min(CHUNK_ROW_COUNT, row_count - start), p=weights / weights.sum()
            )
            points = centres[species] + rng.normal(0, 3, (len(species), 2))
            random_integers = rng.integers(0, 1000, len(species))
            fields = {
                "name": select_strings(names, species),
                "longitude": format_six_decimals(points[:, 0]),
                "latitude": format_six_decimals(points[:, 1]),
                "uncertainty": select_strings(
                    [f"{value}.0" if value % 2 else "" for value in range(1000)], random_integers
                ),
                "basis": select_strings(
                    ["PRESERVED_SPECIMEN"] + 4 * ["HUMAN_OBSERVATION"], random_integers % 5
                ),
                "locality": select_strings(['"Old mill'] + 99 * ["North bank"], random_integers % 100),
            }
            file.write(format_rows(row_template, fields, len(species)))
        # Otherwise the first timed runs would compete with the write-back of this file.
        os.fsync(file.fileno())


def time_call(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def benchmark_table(
    label: str, path: Path, row_count: int, read_with_pandas: Callable[[Path], object]
) -> tuple[float, int]:
    """Prints one row of the results table, and returns rangekit's seconds and peak bytes."""
    output = path.with_name("clean.csv")
    command = [str(PROGRAM), "clean", str(path), "-o", str(output), "--quiet"]
    peak_bytes = int(subprocess.check_output([sys.executable, "-c", PEAK_MEMORY_SCRIPT, *command]))
    with output.open("rb") as file:
        assert sum(block.count(b"\n") for block in iter(lambda: file.read(1 << 20), b"")) == row_count + 1
    rangekit_seconds, pandas_seconds = [], []
    for _ in range(REPEAT_COUNT):
        output.unlink()
        rangekit_seconds.append(time_call(lambda: subprocess.run(command, check=True)))
        pandas_seconds.append(time_call(lambda: read_with_pandas(path)))
    print(
        f"{label:6}{row_count:>12,}{path.stat().st_size / row_count:>11.0f}{min(rangekit_seconds):>9.2f}"
        f"{row_count / min(rangekit_seconds) / 1e6:>10.1f}{row_count / min(pandas_seconds) / 1e6:>10.1f}"
        f"{min(pandas_seconds) / min(rangekit_seconds):>7.1f}"
        f"{peak_bytes / 1e6:>9.0f}{peak_bytes / row_count:>11.0f}",
        flush=True,
    )
    output.unlink()
    return min(rangekit_seconds), peak_bytes


def read_gbif(path: Path) -> object:
    return pd.read_csv(path, sep="\t", usecols=GBIF_COLUMNS, quoting=csv.QUOTE_NONE)


def main() -> None:
    print(f"{'':29}{'rangekit':>19}{'pandas':>10}{'':7}{'peak memory':>20}")
    print("table         rows  bytes/row  seconds  M rows/s  M rows/s  ratio       MB  bytes/row")
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "records.csv"
        short_row_results = []
        for row_count in (SMALL_ROW_COUNT, 10 * SMALL_ROW_COUNT):
            write_records(path, "species,longitude,latitude", SHORT_ROW, row_count)
            short_row_results.append(benchmark_table("short", path, row_count, pd.read_csv))
        write_records(path, "\t".join(GBIF_ROW), "\t".join(GBIF_ROW.values()) + "\n", GBIF_ROW_COUNT)
        benchmark_table("GBIF", path, GBIF_ROW_COUNT, read_gbif)
    (small_seconds, small_bytes), (large_seconds, large_bytes) = short_row_results
    print(
        f"Ten times the short rows took {large_seconds / small_seconds:.1f} times as long, "
        f"and {(large_bytes - small_bytes) / (9 * SMALL_ROW_COUNT):.0f} bytes for each further row."
    )


if __name__ == "__main__":
    main()
