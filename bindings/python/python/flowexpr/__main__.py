"""The `flowexpr` command."""

import signal
import sys

from ._native import command


def main() -> int:
    """Run the command line of this process, and give its exit status."""
    # Python's own handler would wait for the command to end.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return command(["flowexpr", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
