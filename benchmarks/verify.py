"""`verify` of 50 scenarios after an edit, beside the bare tools that it runs and beside agent-spec."""

import statistics
import tempfile
from pathlib import Path

from measure import intentc, requirement, run, scenario, write
from packages import agent_spec

SCENARIOS = range(1, 51)
ROUNDS = 7
CONTRACT = "specs/task-weight.spec.md"


def code(edit: int) -> str:
    tests = "".join(f"#[test]\nfn weighs_{n:02}() {{ assert!(accepts({n})); }}\n" for n in SCENARIOS)
    return f"pub fn accepts(grams: u32) -> bool {{ grams <= {2000 + edit} }}\n{tests}"


def set_up(folder: Path, binary: str) -> None:
    write(folder / "Cargo.toml", '[package]\nname = "parcel"\nversion = "0.1.0"\nedition = "2021"\n')
    write(folder / ".gitignore", "target/\n.agent-spec/\n")
    write(folder / "src/lib.rs", code(0))
    write(folder / "knowledge/requirements/req-w.md", requirement("REQ-W", "".join(map(scenario, SCENARIOS)), []))
    write(
        folder / CONTRACT,
        'spec: task\nname: "Weight"\nsatisfies: [REQ-W]\n---\n## Intent\nWeigh parcels.\n'
        "## Boundaries\n### Allowed Changes\n- src/**\n## Completion Criteria\n"
        + "".join(scenario(n, f"weighs_{n:02}") for n in SCENARIOS),
    )
    run(folder, "git", "init")
    run(folder, "git", "add", "-A")
    run(folder, "git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com", "commit", "-m", "start")
    run(folder, binary, "init", "--adopt")


def main() -> None:
    binary = intentc()
    sides = {
        "cargo test + clippy": [["cargo", "test", "--tests"], ["cargo", "clippy", "--all-targets"]],
        "intentc verify": [[binary, "verify"]],
        "agent-spec verify (no clippy)": [[agent_spec(), "verify", CONTRACT, "--code", "."]],
    }
    times: dict[str, list[float]] = {name: [] for name in sides}
    with tempfile.TemporaryDirectory() as temporary:
        for place in range(len(sides)):
            set_up(Path(temporary, str(place)), binary)
        for edit in range(ROUNDS + 1):
            for place, (name, commands) in enumerate(sides.items()):
                folder = Path(temporary, str(place))
                write(folder / "src/lib.rs", code(edit))
                times[name].append(sum(run(folder, *command).seconds for command in commands))
    # The first round builds from nothing, and is left out.
    bare = times["cargo test + clippy"][1:]
    for name, (_, *seconds) in times.items():
        ratio = statistics.median(mine / theirs for mine, theirs in zip(seconds, bare, strict=True))
        print(f"{name:32}{statistics.median(seconds):6.2f} s  {ratio:5.2f} times the bare tools")


if __name__ == "__main__":
    main()
