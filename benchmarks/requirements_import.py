"""How an import from a table grows from 1,000 to 10,000 rows, the first time and again."""

import statistics
import tempfile
from pathlib import Path

from measure import Cost, intentc, run, write

ROUNDS = 5


def costs(binary: str, count: int) -> list[Cost]:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        rows = (
            f'LK-{n},Door {n},"Door {n} must latch, and stay shut.","Given door {n}, when it is pushed, then it latches",Must'
            for n in range(count)
        )
        write(folder / "requirements.csv", "\n".join(["ID,Title,Requirement,Acceptance criteria,Priority", *rows]))
        run(folder, binary, "init")
        return [run(folder, binary, "requirements", "import", "requirements.csv") for _ in range(2)]


def main() -> None:
    binary = intentc()
    rounds = [(costs(binary, 1_000), costs(binary, 10_000)) for _ in range(ROUNDS)]
    for at, name in enumerate(["first", "again"]):
        small, large = (statistics.median(each[size][at].seconds for each in rounds) for size in range(2))
        megabytes = max(each[1][at].megabytes for each in rounds)
        print(f"{name:8}{small:6.2f} s{large:7.2f} s  {large / small:5.1f} times  {megabytes:4.0f} MB")


if __name__ == "__main__":
    main()
