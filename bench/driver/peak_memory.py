"""Run a command with its output discarded, and print its peak resident size in bytes.

A child's peak starts from the size of its parent, so this is a small process of its own. It cannot report less than
a bare Python interpreter takes.
"""

import resource
import subprocess
import sys

if __name__ == "__main__":
    subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * bytes_per_unit)
