"""Errors, progress, interrupts and temporary files."""

import os
import signal
import stat
import subprocess
import sys
import time
from pathlib import Path

import pytest
import rangekit
import shapely


def test_errors_are_standard_exceptions_with_the_program_message(records):
    with pytest.raises(OSError, match="nowhere.csv"):
        rangekit.map("nowhere.csv")
    with pytest.raises(rangekit.UsageError, match="did you mean --holdout"):
        rangekit.map(records, hodlout=False)
    with pytest.raises(ValueError, match="--resolution takes"):
        rangekit.fit(records, resolution=99)
    with pytest.raises(rangekit.InputError, match=r"^records\.csv"):
        rangekit.clean(records[["species"]])


def test_notes_are_printed_unless_quiet(records, capsys):
    assert "240 rows read" in rangekit.run("clean", records, quiet=True).notes[0]
    assert capsys.readouterr().err == ""
    rangekit.clean(records)
    assert "240 rows read" in capsys.readouterr().err


def test_the_completion_note_omits_a_temporary_output_path(records, tmp_path, capsys):
    rangekit.fit(records, model="hull")
    assert capsys.readouterr().err.endswith("Fitted 3 species\n")
    rangekit.fit(records, tmp_path / "model", model="hull")
    assert capsys.readouterr().err.endswith(f"Fitted 3 species into {tmp_path}/model\n")


def test_ctrl_c_stops_the_child_and_removes_private_files(records, temporary_root, tmp_path):
    modes = []

    def interrupt(stage, fraction):
        if "Training" in stage:
            modes.extend(
                stat.S_IMODE(path.parent.stat().st_mode) for path in temporary_root.glob("*/records.csv")
            )
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        rangekit.fit(records, tmp_path / "model.safetensors", model="sinr", epochs=10000, progress=interrupt)
    assert modes == [0o700]
    assert not list(temporary_root.iterdir()) and not (tmp_path / "model.safetensors").exists()
    with pytest.raises(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)


def test_the_host_locale_and_gdal_settings_are_ignored(monkeypatch, tmp_path):
    for name in ("PROJ_DATA", "PROJ_LIB", "GDAL_DATA", "GDAL_DRIVER_PATH"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("LC_ALL", "de_DE.UTF-8")
    # A UTM zone's false easting is at its central meridian.
    cleaned = rangekit.clean({"x": [500000.0], "y": [5000000.0]}, crs="EPSG:32633")
    assert cleaned["longitude"][0] == pytest.approx(15)


def test_an_interrupted_fit_of_in_memory_data_resumes(records, tmp_path, capsys):
    def interrupt(stage, fraction):
        if "Training" in stage and fraction > 0:
            raise KeyboardInterrupt

    settings = {"model": "sinr", "epochs": 2000, "width": 16, "within": shapely.box(-170, -80, 170, 80)}
    with pytest.raises(KeyboardInterrupt):
        rangekit.fit(records, tmp_path / "model", checkpoint=0, progress=interrupt, **settings)
    with pytest.raises(KeyboardInterrupt):
        rangekit.fit(records, tmp_path / "model", progress=interrupt, **settings)
    assert "Resum" in capsys.readouterr().err


def is_running(pid):
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


def test_killing_python_stops_the_child_and_removes_private_files(example_directory, temporary_root):
    script = """
import glob, os, sys, rangekit
def kill_self(stage, fraction):
    print(open(*glob.glob(os.environ["TMPDIR"] + "/*/.pid")).read(), flush=True)
    os.kill(os.getpid(), 9)
rangekit.fit(sys.argv[1], model="sinr", epochs=10000, progress=kill_self)
"""
    command = [sys.executable, "-c", script, example_directory / "occurrences.csv"]
    pid = subprocess.run(
        command, env={**os.environ, "TMPDIR": str(temporary_root)}, capture_output=True
    ).stdout
    child, deadline = int(pid), time.monotonic() + 20
    while is_running(child) or list(temporary_root.iterdir()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
