"""Builds the wheel for pip (PEP 517): the Python files, and the program from `make install`.

Nothing is compiled against Python, so this needs no more than the standard library.
"""

import base64
import hashlib
import io
import os
import re
import subprocess
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

PACKAGE_ROOT = Path(__file__).resolve().parent
REPOSITORY_ROOT = PACKAGE_ROOT.parent.parent
VERSION = re.findall(r"project\(rangekit VERSION (\S+)", (REPOSITORY_ROOT / "CMakeLists.txt").read_text())[0]
NAME = f"rangekit-{VERSION}"
METADATA = (PACKAGE_ROOT / "METADATA.in").read_text().format(version=VERSION)
TAG = "py3-none-" + re.sub(r"[-.]", "_", sysconfig.get_platform())


def _install_program(prefix: Path) -> None:
    if external_program := os.environ.get("RANGEKIT_PROGRAM"):
        subprocess.run([external_program, "--version"], check=True)
        (prefix / "elsewhere").write_bytes(os.fsencode(external_program))
    else:
        subprocess.run(
            ["make", "-C", REPOSITORY_ROOT, "install", f"PREFIX={prefix}", "COMPONENT=program"], check=True
        )


def _write_dist_info(directory: Path) -> None:
    directory.mkdir()
    (directory / "METADATA").write_text(METADATA)
    (directory / "WHEEL").write_text(
        f"Wheel-Version: 1.0\nGenerator: rangekit\nRoot-Is-Purelib: false\nTag: {TAG}\n"
    )
    (directory / "entry_points.txt").write_text("[console_scripts]\nrangekit = rangekit.__main__:main\n")
    (directory / "LICENSE").write_bytes((REPOSITORY_ROOT / "LICENSE").read_bytes())


def _format_record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f'"{name}",sha256={digest},{len(content)}\n'


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: object = None) -> str:
    _write_dist_info(Path(metadata_directory, f"{NAME}.dist-info"))
    return f"{NAME}.dist-info"


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    path = Path(wheel_directory, f"{NAME}-{TAG}.whl")
    with tempfile.TemporaryDirectory() as build_directory:
        prefix = Path(build_directory, "rangekit", "_installed")
        prefix.mkdir(parents=True)
        _install_program(prefix)
        record = prepare_metadata_for_build_wheel(build_directory) + "/RECORD"
        files = {file.relative_to(PACKAGE_ROOT): file for file in sorted(PACKAGE_ROOT.glob("rangekit/*"))}
        files |= {
            file.relative_to(build_directory): file for file in sorted(Path(build_directory).rglob("*"))
        }
        lines = [f"{record},,\n"]
        with zipfile.ZipFile(path, "w", strict_timestamps=False) as wheel:
            for name, file in files.items():
                if file.is_file():
                    wheel.write(file, name)
                    lines.append(_format_record_line(str(name), file.read_bytes()))
            wheel.writestr(record, "".join(lines))
    return path.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    path = Path(sdist_directory, f"{NAME}.tar.gz")
    tracked_files = subprocess.run(
        ["git", "ls-files", "-z"], cwd=REPOSITORY_ROOT, check=True, capture_output=True
    ).stdout
    with tarfile.open(path, "w:gz") as archive:
        for name in os.fsdecode(tracked_files).split("\0")[:-1]:
            archive.add(REPOSITORY_ROOT / name, f"{NAME}/{name}")
        entry = tarfile.TarInfo(f"{NAME}/PKG-INFO")
        entry.size = len(METADATA.encode())
        archive.addfile(entry, io.BytesIO(METADATA.encode()))
    return path.name
