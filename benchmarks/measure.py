"""Runs a command, and takes its time and memory from the operating system."""

import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


@dataclass
class Cost:
    seconds: float
    megabytes: float
    processor: float = 0


def run(folder: Path, *command: str, status: int = 0) -> Cost:
    """Fails unless the command exits with `status`, since a failure's time says nothing."""
    start = time.perf_counter()
    child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, ending, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(ending)
    if child.returncode != status:
        raise SystemExit(f"{' '.join(command)} exited {child.returncode} in {folder}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024, usage.ru_utime + usage.ru_stime)


def intentc(features: str = "") -> str:
    """The binary that INTENTC names, or else a release build."""
    if named := os.environ.get("INTENTC"):
        return named
    build = ["cargo", "build", "--release", "--locked", "--package", "intentc", "--features", features]
    subprocess.run(build, cwd=ROOT, check=True)
    return str(ROOT / "target/release/intentc")


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def scenario(number: int, test: str = "") -> str:
    bound = f"  Test: {test}\n" if test else ""
    return (
        f"Scenario: Parcel {number} is weighed\n{bound}"
        f"  Given a parcel of {number} grams\n  When the locker checks it\n  Then the check returns true\n"
    )


def requirement(name: str, scenarios: str, dependencies: list[str]) -> str:
    links = "".join(f"- {other}\n" for other in dependencies) or "None.\n"
    return (
        f'---\nkind: requirement\nid: {name}\ntitle: "Weight {name}"\nstatus: accepted\n---\n'
        "## Problem\nLockers jam under heavy parcels.\n"
        f"## Requirements\n[{name}-MAX] The locker MUST reject a parcel above 2000 grams.\n"
        f"## Scenarios\n{scenarios}## Dependencies\n{links}## Source Trace\n- benchmark\n"
    )
