"""How graph and plan grow from 1,000 to 10,000 requirements that each depend on the two before."""

import statistics
import tempfile
from pathlib import Path

from measure import Cost, intentc, requirement, run, scenario, write

COMMANDS = ["requirements graph", "plan", "requirements lint", "requirements list"]


def costs(binary: str, count: int) -> list[Cost]:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for n in range(count):
            before = [f"REQ-N{other}" for other in (n - 1, n - 2) if other >= 0]
            write(folder / f"knowledge/requirements/req-n{n}.md", requirement(f"REQ-N{n}", scenario(n), before))
        run(folder, binary, "init", "--adopt")
        rounds = [[run(folder, binary, *command.split(), "--format", "json") for _ in range(3)] for command in COMMANDS]
    return [Cost(statistics.median(c.seconds for c in each), max(c.megabytes for c in each)) for each in rounds]


def main() -> None:
    binary = intentc()
    for command, small, large in zip(COMMANDS, costs(binary, 1_000), costs(binary, 10_000), strict=True):
        growth = large.seconds / small.seconds
        print(f"{command:20}{small.seconds:6.2f} s{large.seconds:7.2f} s  {growth:5.1f} times  {large.megabytes:4.0f} MB")


if __name__ == "__main__":
    main()
