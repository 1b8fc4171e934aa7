"""Fetches the published packages and the tools that the benchmarks of the code graph use, into target/peers."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import ROOT

PEERS = ROOT / "target/peers"


def output(folder: Path, *command: str) -> str:
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def agent_spec() -> str:
    """The binary that AGENT_SPEC names, or else a release build."""
    if named := os.environ.get("AGENT_SPEC"):
        return named
    subprocess.run(["cargo", "install", "agent-spec@1.4.0", "--locked", "--root", str(PEERS)], check=True)
    return str(PEERS / "bin/agent-spec")


def crate(name: str, version: str, into: Path) -> None:
    # Asking about a crate downloads it, whether or not it has a library.
    output(Path(tempfile.gettempdir()), "cargo", "info", "--quiet", f"{name}@{version}")
    home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
    shutil.copytree(next(home.glob(f"registry/src/*/{name}-{version}")), into)


def python_package(name: str, version: str, into: Path) -> None:
    wanted = ["--quiet", "--no-deps", "--no-compile", "--target", str(into), f"{name}=={version}"]
    subprocess.run([sys.executable, "-m", "pip", "install", *wanted], check=True)


def npm_install(*packages: str) -> Path:
    """Gives the folder that they are in."""
    folder = PEERS / "npm"
    folder.mkdir(parents=True, exist_ok=True)
    output(folder, "npm", "install", "--prefix", ".", "--no-audit", "--no-fund", "--ignore-scripts", *packages)
    return folder / "node_modules"
