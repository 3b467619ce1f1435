"""Building and finding the programs that the suites run."""

import json
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

BENCH = Path(__file__).resolve().parents[1]
WORK = BENCH / ".work"
JS_PACKAGE = BENCH.parent / "bindings/js"
BUN = JS_PACKAGE / "node_modules/.bin/bun"


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def build(workspace: Path, binary: str) -> Path:
    """Build a release binary, and give its path."""
    options = ["--release", "--message-format=json-render-diagnostics", f"--bin={binary}", "--ignore-rust-version"]
    messages = map(
        json.loads, output_of("cargo", "build", "--manifest-path", workspace / "Cargo.toml", *options).splitlines()
    )
    return next(Path(message["executable"]) for message in messages if message.get("executable"))


def flowexpr() -> Path:
    """The command line, built as it is released."""
    return build(BENCH.parent, "flowexpr")


def from_conda_forge(program: str) -> Path:
    """conda-forge's build where it can be installed, since a system's own is often an old and slower one."""
    prefix = WORK / program
    installer = next(filter(None, map(shutil.which, ["micromamba", "mamba", "conda"])), None)
    if installer and not (prefix / "bin" / program).exists():
        output_of(installer, "create", "--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge", program)
    found = shutil.which(prefix / "bin" / program) or shutil.which(program)
    if not found:
        sys.exit(f"bench/run: this suite needs {program} on PATH, or micromamba, mamba or conda to install it")
    return Path(found)


@cache
def javascript() -> Path:
    """Build the JavaScript package and install its peers, and give the folder of the scripts that time them."""
    output_of(JS_PACKAGE / "scripts/build")
    subprocess.run(BENCH.parent / "scripts/node-modules", cwd=BENCH / "js", check=True)
    return BENCH / "js"


def jq() -> Path:
    return from_conda_forge("jq")
