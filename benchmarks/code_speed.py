"""`code build` beside agent-spec's `atlas build` on that crate's source, and alone on up to a million lines."""

import shutil
import statistics
import tempfile
from pathlib import Path

from measure import intentc, run, write
from packages import agent_spec, crate

ROUNDS = 5
COPIES = [1, 4, 16]


def edit(file: Path, number: int) -> None:
    write(file, f"{file.read_text()}\nfn edit_{number}() {{}}\n")


def beside_peer(source: Path, scratch: Path, binary: str) -> None:
    sides = {".intentc": [binary, "code", "build"], ".agent-spec/graph": [agent_spec(), "atlas", "build"]}
    folder = shutil.copytree(source, scratch / "pair")
    run(folder, binary, "init")
    files = sorted(folder.glob("src/**/*.rs"), key=lambda file: file.stat().st_size)
    for name, file in [("cold", None), ("the median file edited", files[len(files) // 2]), ("the largest", files[-1])]:
        rounds = []
        for number in range(ROUNDS):
            if file:
                edit(file, number)
            for cache in [] if file else sides:
                shutil.rmtree(folder / cache, ignore_errors=True)
            rounds.append([run(folder, *command).seconds for command in sides.values()])
        ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        ratio = statistics.median(peer / own for own, peer in rounds)
        print(f"{name:24}intentc {ours:6.3f} s   atlas {theirs:6.3f} s   {ratio:4.1f} times faster")


def growth(source: Path, scratch: Path, binary: str) -> None:
    lines = sum(file.read_text().count("\n") for file in source.glob("src/**/*.rs"))
    manifest = '[package]\nname = "copy-{}"\nedition = "2024"\n'
    for copies in COPIES:
        folder = scratch / f"copies-{copies}"
        for copy in range(copies):
            shutil.copytree(source / "src", folder / f"{copy}/src")
            write(folder / f"{copy}/Cargo.toml", manifest.format(copy))
        run(folder, binary, "init")
        cold = run(folder, binary, "code", "build")
        edit(folder / "0/src/vcs.rs", 0)
        warm = run(folder, binary, "code", "build")
        costs = [f"{cost.seconds:6.2f} s, {cost.megabytes:4.0f} MB" for cost in (cold, warm)]
        print(f"{copies * lines:9,} lines   cold {costs[0]}   after an edit {costs[1]}")


def main() -> None:
    binary = intentc()
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        crate("agent-spec", "1.4.0", scratch / "source")
        beside_peer(scratch / "source", scratch, binary)
        growth(scratch / "source", scratch, binary)


if __name__ == "__main__":
    main()
