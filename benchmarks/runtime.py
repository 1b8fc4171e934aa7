"""The runtime's cost a step, journal included, beside LangGraph with its SQLite checkpointer; and a write's syncs.

Both sides run a chain of steps that add one to a number, and commit to SQLite after each, with syncing off. Neither's
start-up, nor compiling its plan or graph, is timed. Needs Linux and strace.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from measure import ROOT, intentc, run, write

ROUNDS = 3
LENGTHS = [100, 1_000, 10_000]
PEER_LENGTHS = [100, 1_000]
# Short chains are run again and again, since the system counts CPU time in hundredths of a second.
STEPS_TIMED, PEER_STEPS_TIMED = 20_000, 1_000
CHAINS = {"reads": ["read"], "writes": ["write"], "writes between reads": ["read", "write"]}
VOCABULARY = """\
version = 1
backend = "shop"

[operations]
read = { effect = "read", params = { n = "integer" }, returns = "integer" }
write = { effect = "write", params = { n = "integer" }, returns = "integer" }
"""


class Micros(NamedTuple):
    """Microseconds a step."""

    wall: float
    cpu: float


def output(*command: str | Path | int) -> str:
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True).stdout


def step_cost() -> str:
    if named := os.environ.get("STEP_COST"):
        return named
    build = ["cargo", "build", "--release", "--locked", "--package", "intentc-store", "--example", "step_cost"]
    subprocess.run(build, cwd=ROOT, check=True)
    return str(ROOT / "target/release/examples/step_cost")


def peer_python() -> Path:
    python = ROOT / "target/peers/langgraph/bin/python"
    if not python.exists():
        output(sys.executable, "-m", "venv", python.parent.parent)
    output(python, "-m", "pip", "install", "--quiet", "langgraph==1.3.6", "langgraph-checkpoint-sqlite==3.1.2")
    return python


class Plans:
    """Chains as intentc compiles them. The workspace's backend is never called."""

    def __init__(self, folder: Path) -> None:
        self.binary, self.folder = intentc(), folder
        run(folder, self.binary, "init", "--example", "shop")
        write(folder / "vocabulary/shop.toml", VOCABULARY)
        write(folder / "intentc.toml", (folder / "intentc.toml").read_text() + f"[limits]\ndepth = {max(LENGTHS)}\n")

    def chain(self, kind: str, steps: int) -> Path:
        plan, ops = self.folder / f"{kind} {steps}.json", CHAINS[kind]
        lines = (f"s{n} = {ops[n % len(ops)]}(n={f's{n - 1}' if n else 0})\n" for n in range(steps))
        write(self.folder / "chain.intent", "".join(lines))
        command = partial(output, self.binary, "-C", self.folder, "--format", "json")
        record = json.loads(command("why", json.loads(command("compile", "chain.intent"))["proposal"]))
        write(plan, json.dumps(record["provenance"]["submission"]["compiled"]["proposal"]["plan"]))
        return plan


def timed(before: list[str | Path | int], runs: int, steps: int, *after: str) -> Micros:
    with tempfile.TemporaryDirectory() as folder:
        seconds = json.loads(output(*before, folder, runs, *after))
    return Micros(*(seconds[clock] * 1e6 / (runs * steps) for clock in Micros._fields))


def compare(example: str, plans: Plans) -> list[str]:
    """Prints the costs, and gives the targets that were missed."""
    sides: dict[tuple[str, int], Callable[[], Micros]] = {}
    peer: list[str | Path | int] = [peer_python(), ROOT / "benchmarks/runtime_peer.py"]
    for steps in LENGTHS:
        for kind in ["reads", "writes"]:
            sides[kind, steps] = partial(timed, [example, plans.chain(kind, steps)], STEPS_TIMED // steps, steps, "off")
        if steps in PEER_LENGTHS:
            sides["LangGraph", steps] = partial(timed, [*peer, steps], PEER_STEPS_TIMED // steps, steps)
    rounds = [{name: side() for name, side in sides.items()} for _ in range(ROUNDS)]
    costs = {
        name: Micros(*map(statistics.median, zip(*(each[name] for each in rounds), strict=True))) for name in sides
    }

    print(f"Median of {ROUNDS} rounds, load {os.getloadavg()[0]:.1f}. Ratios are to LangGraph's nearest length.")
    print(f"{'':10}{'steps':>7}{'wall µs':>10}{'CPU µs':>10}{'wall ratio':>12}{'CPU ratio':>12}")
    missed = []
    for (kind, steps), cost in costs.items():
        theirs = costs["LangGraph", min(steps, max(PEER_LENGTHS))]
        wall, cpu = cost.wall / theirs.wall, cost.cpu / theirs.cpu
        print(f"{kind:10}{steps:7}{cost.wall:10.0f}{cost.cpu:10.0f}{wall:12.3f}{cpu:12.3f}")
        if kind != "LangGraph" and max(wall, cpu) > 0.1:
            missed.append(f"{steps} {kind} cost more than a tenth of LangGraph's")
    for kind in ["reads", "writes"]:
        growth = costs[kind, max(LENGTHS)].cpu / costs[kind, min(LENGTHS)].cpu
        print(f"{kind}: a step of the longest chain takes {growth:.2f} times the CPU time of one of the shortest")
        if growth > 1.5:
            missed.append(f"the cost of {kind} is not flat")
    return missed


def syncs(example: str, plan: Path) -> int:
    with tempfile.TemporaryDirectory() as folder:
        trace = Path(folder, "trace")
        output("strace", "-f", "-e", "trace=/sync", "-o", trace, example, plan, folder, 1, "on")
        return sum("sync" in line for line in trace.read_text().splitlines())


def count_syncs(example: str, plans: Plans) -> list[str]:
    """A chain of 2 steps is subtracted, for what making and closing the store cost."""
    missed = []
    for kind in ["writes", "writes between reads"]:
        base, few, many = (syncs(example, plans.chain(kind, steps)) for steps in [2, 42, 1_002])
        each, long_run = (few - base) / 40 * len(CHAINS[kind]), (many - base) / 1_000 * len(CHAINS[kind])
        print(f"{kind}: {each:.2f} syncs a write; {long_run:.2f} over 1,000 steps, with SQLite's checkpoints")
        if each > 2:
            missed.append(f"{kind} cost more than two syncs each")
    return missed


def main() -> None:
    example = step_cost()
    with tempfile.TemporaryDirectory() as folder:
        plans = Plans(Path(folder))
        if missed := compare(example, plans) + count_syncs(example, plans):
            raise SystemExit("Missed: " + "; ".join(missed))


if __name__ == "__main__":
    main()
