"""Times Maxent with a jackknife and response curves against maxent.jar, on dismo's Bradypus rasters.

Both times are for complete commands with the same thread count, and with every cell as background. The jar
reads the rasters as ASCII grids, and writes no map. Its records include their covariate values, because
version 3.4.3 fails to extract them. The script also prints the differences between the two results.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import rasterio
import rasterio.shutil
from run import PROGRAM, measure_command

DISMO = Path(sys.prefix) / "lib" / "R" / "library" / "dismo"
JAR_FLAGS = "autorun novisible nowarnings noaskoverwrite nooutputgrids nopictures noremoveduplicates"
JAR_FLAGS += " jackknife responsecurves writeplotdata"
RECORDS = DISMO / "ex" / "bradypus.csv"
SPECIES = "Bradypus_variegatus"


def write_inputs(directory: Path) -> None:
    (directory / "layers").mkdir()
    samples = pd.read_csv(RECORDS)
    for path in sorted((DISMO / "ex").glob("*.grd")):
        rasterio.shutil.copy(path, directory / "layers" / f"{path.stem}.asc", driver="AAIGrid")
        with rasterio.open(path) as layer:
            west, south, east, north = layer.bounds
            rows, columns = rasterio.transform.rowcol(layer.transform, samples.lon, samples.lat)
            samples[path.stem] = layer.read()[0, rows, columns]
    is_duplicate = pd.DataFrame({"row": rows, "column": columns}).duplicated()
    samples[~is_duplicate].to_csv(directory / "samples.csv", index=False)
    ring = [[west, south], [east, south], [east, north], [west, north], [west, south]]
    (directory / "region.geojson").write_text(json.dumps({"type": "Polygon", "coordinates": [ring]}))


def print_differences(rangekit_directory: Path, jar_directory: Path) -> None:
    results = pd.read_csv(jar_directory / "maxentResults.csv").iloc[0]
    refits, curves = (
        pd.read_csv(rangekit_directory / "jackknife.csv"),
        pd.read_csv(rangekit_directory / "curves.csv"),
    )
    for fit, jar_label in [("alone", "with only"), ("without", "without")]:
        rows = refits[refits.fit == fit]
        differences = rows.gain - [results[f"Training gain {jar_label} {name}"] for name in rows.predictor]
        print(
            f"  gain {jar_label} a predictor, minus the jar's:"
            f" {differences.min():.4f} to {differences.max():.4f}"
        )
    max_difference = 0.0
    for name, curve in curves[curves.curve == "alone"].groupby("predictor"):
        jar_curve = pd.read_csv(jar_directory / "plots" / f"{SPECIES}_{name}_only.dat")
        max_difference = max(
            max_difference, np.abs(np.interp(curve.value, jar_curve.x, jar_curve.y) - curve.score).max()
        )
    print(f"  maximum difference between single-predictor curves: {max_difference:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=2)
    threads = parser.parse_args().threads
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory)
        write_inputs(directory)
        options = [
            "--layers",
            directory / "layers",
            "--categorical",
            "biome",
            "--model",
            "maxent",
            "--jackknife",
        ]
        options += ["--region", directory / "region.geojson", "--background", "all", "--threads", threads]
        rangekit_usage = measure_command(
            PROGRAM, "explain", RECORDS, *options, "-o", directory / "rangekit", "-q"
        )
        (directory / "jar").mkdir()
        flags = [
            *JAR_FLAGS.split(),
            f"samplesfile={directory / 'samples.csv'}",
            f"environmentallayers={directory / 'layers'}",
        ]
        flags += [
            "togglelayertype=biome",
            f"threads={threads}",
            f"outputdirectory={directory / 'jar'}",
        ]
        java = Path(sys.prefix) / "bin" / "java"
        jar_usage = measure_command(
            java, "-Djava.awt.headless=true", "-jar", DISMO / "java" / "maxent.jar", *flags
        )
        print("Maxent on the Bradypus rasters, with a jackknife and response curves")
        print(f"  rangekit {rangekit_usage.seconds:.2f} s, maxent.jar {jar_usage.seconds:.1f} s", end="")
        print(f": {jar_usage.seconds / rangekit_usage.seconds:.1f} times as fast (target 10)")
        print_differences(directory / "rangekit", directory / "jar")


if __name__ == "__main__":
    main()
