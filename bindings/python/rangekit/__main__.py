"""`rangekit ...` and `python -m rangekit ...` replace this process with the program."""

import os
import signal
import sys

from ._process import find_program


def main() -> None:
    # Python ignores SIGPIPE, and the program would inherit that disposition.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(find_program(), ["rangekit", *sys.argv[1:]])


if __name__ == "__main__":
    main()
