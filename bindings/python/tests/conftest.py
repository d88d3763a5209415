import os
import subprocess
import tempfile

import pandas as pd
import pytest
from rangekit._process import find_program


@pytest.fixture(scope="session")
def run_rangekit():
    def run(*arguments):
        subprocess.run([find_program(), *map(os.fspath, arguments), "--quiet"], check=True)

    return run


@pytest.fixture(scope="session")
def example_directory(tmp_path_factory, run_rangekit):
    """Returns a directory of simulated records and their true ranges, with the program's maps in maps/."""
    directory = tmp_path_factory.mktemp("example")
    run_rangekit("simulate", "--species", "3", "--records", "240", "-o", directory)
    run_rangekit("map", directory / "occurrences.csv", "-o", directory / "maps")
    return directory


@pytest.fixture
def records(example_directory):
    return pd.read_csv(example_directory / "occurrences.csv", float_precision="round_trip")


@pytest.fixture
def temporary_root(tmp_path, monkeypatch):
    """Returns the parent directory of the package's temporary files."""
    (tmp_path / "temporary_root").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary_root"))
    return tmp_path / "temporary_root"
