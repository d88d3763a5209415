"""Runs the program as a child process, and handles the events that bindings/README.md specifies."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ._errors import FileError, InputError, RangekitError, UsageError
from ._results import Result

Progress = Callable[[str, float], None]

_EXCEPTION_BY_KIND = {"usage": UsageError, "input": InputError, "system": FileError, "memory": MemoryError}
_TERMINATE_TIMEOUT_SECONDS = 3
# End of input without a line means that Python was killed. The script then terminates the program and
# removes the directory.
_WATCHDOG_SCRIPT = """trap '' HUP INT TERM
read -r line || { kill "$(cat "$0/.pid")"; rm -rf "$0" || { sleep 3; rm -rf "$0"; }; }"""


@contextmanager
def create_private_directory() -> Iterator[Path]:
    """Yields a directory of mode 0700 that is removed on exit, even if this process is killed."""
    with tempfile.TemporaryDirectory(prefix="rangekit-") as directory:
        watchdog = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHDOG_SCRIPT, directory],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            yield Path(directory)
        finally:
            watchdog.communicate(b"\n")


def find_program() -> str:
    """Returns $RANGEKIT_PROGRAM, or else the program recorded or built when the package was installed."""
    install_directory = Path(__file__).parent / "_installed"
    program = os.environ.get("RANGEKIT_PROGRAM")
    if not program and (install_directory / "elsewhere").exists():
        program = os.fsdecode((install_directory / "elsewhere").read_bytes())
    program = program or str(install_directory / "bin" / "rangekit")
    if path := shutil.which(program):
        return path
    raise FileError(f"cannot run {program}; reinstall the package, or set RANGEKIT_PROGRAM to the program")


class _EventHandler:
    """Collects the notes, values and error from the program's standard error, and shows its progress."""

    def __init__(self, temporary_directory: Path, quiet: bool, progress: Progress | None) -> None:
        self.temporary_directory = temporary_directory
        self.quiet = quiet
        is_interactive = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self.progress = progress or (self.draw_progress_bar if is_interactive and not quiet else None)
        self.bar_length = 0
        self.notes: list[str] = []
        self.values: dict[str, float] = {}
        self.non_event_lines: list[str] = []
        self.error: Exception | None = None

    def draw_progress_bar(self, stage: str, fraction: float) -> None:
        if fraction >= 1:
            return self.clear_progress_bar()
        line = f"{stage} [{'#' * int(24 * fraction):24}] {fraction:.0%}".ljust(self.bar_length)
        print("\r" + line, end="", file=sys.stderr, flush=True)
        self.bar_length = len(line)

    def clear_progress_bar(self) -> None:
        if self.bar_length:
            print("\r" + " " * self.bar_length, end="\r", file=sys.stderr, flush=True)
        self.bar_length = 0

    def add_note(self, text: str) -> None:
        self.notes.append(text)
        if not self.quiet:
            self.clear_progress_bar()
            print(text, file=sys.stderr)

    def handle_line(self, line: str) -> None:
        # Temporary files are named after their arguments, so messages are clearer without the directory.
        line = line.rstrip("\n").replace(f"{self.temporary_directory}/", "")
        match line.split("\t"):
            case ["progress", percent, stage]:
                if self.progress:
                    self.progress(stage, int(percent) / 100)
            case ["note", *lines]:
                self.add_note("\n".join(lines))
            case ["completion", summary, *path_lines]:
                path = "\n".join(path_lines)
                is_temporary = path.startswith(f"{self.temporary_directory.parent}/rangekit-")
                self.add_note(summary if is_temporary else f"{summary} into {path}")
            case ["value", name, number]:
                self.values[name] = float.fromhex(number)
            case ["error", kind, *lines]:
                self.error = _EXCEPTION_BY_KIND.get(kind, RangekitError)("\n".join(lines))
            case _:
                self.non_event_lines.append(line)

    def make_exception(self, exit_status: int) -> BaseException:
        if exit_status == -signal.SIGINT:
            return KeyboardInterrupt()
        if self.error:
            return self.error
        cause = (
            f"on signal {-exit_status} ({signal.strsignal(-exit_status)})"
            if exit_status < 0
            else f"with status {exit_status}"
        )
        return RangekitError("\n".join([f"rangekit stopped {cause}", *self.non_event_lines]))


def _terminate_child(child: "subprocess.Popen[bytes]") -> None:
    try:
        child.terminate()
        child.communicate(timeout=_TERMINATE_TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        pass
    finally:
        child.kill()
        child.wait()


def run_program(
    arguments: list[str], temporary_directory: Path, quiet: bool, progress: Progress | None
) -> Result:
    handler = _EventHandler(temporary_directory, quiet, progress)
    command = [find_program(), "--events", *arguments]
    with (
        tempfile.TemporaryFile(dir=temporary_directory) as output,
        subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.PIPE) as child,
    ):
        try:
            (temporary_directory / ".pid").write_text(str(child.pid))
            for line in child.stderr or ():
                handler.handle_line(line.decode(errors="replace"))
            child.wait()
        except BaseException:
            _terminate_child(child)
            raise
        finally:
            (temporary_directory / ".pid").unlink(missing_ok=True)
            handler.clear_progress_bar()
        if child.returncode:
            raise handler.make_exception(child.returncode)
        for text in handler.non_event_lines:
            handler.add_note(text)
        output.seek(0)
        return Result(output.read().decode(errors="replace"), tuple(handler.notes), handler.values)
