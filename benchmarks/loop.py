"""What a round of `implement` costs on 100,000 lines, beside a bare loop of the same agent, runner and a commit."""

import shutil
import statistics
import tempfile
from pathlib import Path

from measure import intentc, requirement, run, scenario, write
from packages import crate

LINES = 100_000
MORE_ROUNDS = 10
TRIALS = 5
GIT = ["git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]

# Neither does any work, so that what is left is the loop's own. The agent gets it right in the round that it is told.
AGENT = """
echo "fn edit_$INTENTC_ROUND() {}" >> 0/src/vcs.rs
if [ "$INTENTC_ROUND" = "$0" ]; then echo "fn mended() {}" >> 0/src/vcs.rs; fi
"""
RUNNER = """
grep -q "fn mended" 0/src/vcs.rs || failure='<failure message="not yet"/>'
echo "<testsuite><testcase classname='weight' name='weighs'>$failure</testcase></testsuite>"
"""
POLICY = """version = 1
[verify]
required = ["runner"]
[verify.providers.runner]
role = "verification"
report = "junit"
command = ["sh", "runner.sh"]
"""


def set_up(source: Path, folder: Path, binary: str) -> int:
    """Copies the crate's files until there are enough lines, and gives their number."""
    files, lines, copy = sorted(source.glob("src/**/*.rs")), 0, 0
    while lines < LINES:
        write(folder / f"{copy}/Cargo.toml", f'[package]\nname = "copy-{copy}"\nedition = "2024"\n')
        for file in files:
            if lines < LINES:
                write(folder / str(copy) / file.relative_to(source), file.read_text())
                lines += file.read_text().count("\n")
        copy += 1
    write(folder / "0/tests/weight.rs", "#[test]\nfn weighs() { assert!(weigh()); }\n")
    write(folder / "runner.sh", RUNNER)
    write(folder / "intentc.toml", POLICY)
    write(folder / "knowledge/requirements/req-w.md", requirement("REQ-W", scenario(1), []))
    write(
        folder / "specs/task-weight.spec.md",
        'spec: task\nname: "Weight"\nsatisfies: [REQ-W]\n---\n## Intent\nWeigh parcels.\n'
        f"## Boundaries\n### Allowed Changes\n- 0/src/**\n## Completion Criteria\n{scenario(1, 'weighs')}",
    )
    run(folder, "git", "init")
    for step in [[binary, "init"], [binary, "init", "--adopt"], [binary, "contract", "accept", "intentc.toml"]]:
        run(folder, *step)
        run(folder, "git", "add", "-A")
        run(folder, *GIT, "commit", "--allow-empty", "-m", "start")
    return lines


def main() -> None:
    binary = intentc()
    with tempfile.TemporaryDirectory() as temporary:
        source, folder = Path(temporary, "source"), Path(temporary, "project")
        crate("agent-spec", "1.4.0", source)
        print(f"{set_up(source, folder, binary):,} lines")
        bare = shutil.copytree(folder, Path(temporary, "bare"))

        def implement(rounds: int) -> float:
            agent = ["sh", "-c", AGENT, str(rounds)]
            return run(folder, binary, "implement", "REQ-W", "--rounds", str(rounds), "--", *agent).seconds

        trials = []
        for _ in range(TRIALS):
            whole, longer = implement(1), implement(1 + MORE_ROUNDS)
            steps = [["sh", "-c", AGENT], ["sh", "runner.sh"], [*GIT, "commit", "-am", "round"]]
            trials.append((whole, (longer - whole) / MORE_ROUNDS, sum(run(bare, *step).seconds for step in steps)))
    whole, each, peer = map(statistics.median, zip(*trials, strict=True))
    print(f"Each round that fails     {each:6.2f} s   {each / peer:5.0f} times the bare loop's {peer:.3f} s")
    print(f"A run that passes at once {whole:6.2f} s   with its bundle, worktree, fresh checkout and branch")


if __name__ == "__main__":
    main()
