"""Every command in a workspace of a usual size and in one ten times as large, by processor time."""

import json
import shlex
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from measure import Cost, intentc, requirement, run, scenario, write

USUAL = 200
GIT = ["git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]
REQUEST = "Look up order 4582"
RUNNER = r"""
echo "<testsuite>"
grep -ho "def test_[a-z0-9_]*" tests/*.py | sed "s/def \(.*\)/<testcase classname='tests' name='\1'\/>/"
echo "</testsuite>"
"""
POLICY = """[verify]
required = ["runner"]
[verify.providers.runner]
role = "verification"
report = "junit"
command = ["sh", "runner.sh"]
"""

# What grew, a command, and the status that it must exit with.
Step = tuple[str, str, int]


class Model(BaseHTTPRequestHandler):
    """Answers at once, so that what is left is the work around the model."""

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        step = {"quote": REQUEST, "label": "a", "op": "lookup_order", "args": [{"name": "order_id", "value": '"4582"'}]}
        message = {"role": "assistant", "content": json.dumps({"steps": [step]})}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"finish_reason": "stop", "message": message}]}).encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


def reply(folder: Path, binary: str, *args: str) -> dict[str, str]:
    members: dict[str, str] = json.loads(
        subprocess.run([binary, *args, "--format=json"], cwd=folder, capture_output=True, check=False).stdout
    )
    return members


def requests(folder: Path, binary: str, size: int) -> Iterator[Step]:
    model = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=model.serve_forever, daemon=True).start()
    run(folder, binary, "init", "--example", "shop")
    settings = f"[model]\napi = 'openai'\nname = 'script'\nurl = 'http://127.0.0.1:{model.server_port}/v1'\n"
    write(folder / "intentc.toml", (folder / "intentc.toml").read_text() + settings)

    ticket = 'create_ticket(order_ref=order, priority="{}", summary="note {}")\n'
    for name, priority in [("a", "low"), ("b", "high")]:
        steps = "".join(ticket.format(priority, n) for n in range(size))
        write(folder / f"{name}.intent", 'order = lookup_order(order_id=OrderId("4582"))\n' + steps)
    yield from [
        ("steps", "check a.intent", 0),
        ("steps", "compile a.intent", 0),
        ("steps", "diff a.intent b.intent", 0),
    ]
    yield "steps", "run b.intent --yes", 0
    waiting = reply(folder, binary, "run", "a.intent")
    yield "steps", f"approve {waiting['hash']}", 0
    for line in ["resume {}", "why {}", "replay {}", "export {} --out run.json"]:
        yield "steps", line.format(waiting["run"]), 0
    yield "steps", f"answer {reply(folder, binary, 'run', 'a.intent')['run']} stop", 1

    case = f"request = '{REQUEST}'\nexpected = 'lookup_order(order_id=\"4582\")'\n"
    write(
        folder / "suite.toml",
        "version = 1\n" + "".join(f"[[cases]]\nid = 'c{n}'\n{case}" for n in range(max(1, size // 10))),
    )
    yield "cases", "eval suite.toml", 0

    write(folder / "one.intent", 'lookup_order(order_id=OrderId("4582"))')
    for _ in range(size):
        run(folder, binary, "run", "one.intent")
    yield from [("runs", f"runs --limit {size}", 0), ("runs", "doctor", 0), ("runs", "prune --older-than 1ms --yes", 0)]

    schema = {"type": "object", "properties": {"name": {"type": "string"}, "count": {"type": "integer"}}}
    tools = [{"name": f"tool_{n}", "description": f"Tend plot {n}.", "inputSchema": schema} for n in range(size)]
    write(folder / "tools.json", json.dumps(tools))
    more = "".join(f"[operations.more_{n}]\nparams.order = 'Order'\n" for n in range(size))
    write(folder / "more.toml", "backend = 'shop'\n" + more)
    for line in ["add more.toml", "coverage --no-parse", "import tools.json", "list", "check"]:
        yield "operations", f"vocab {line}", 0
    yield from [("operations", f"parse '{REQUEST}'", 0), ("operations", f"do '{REQUEST}'", 0)]
    yield "operations", f"save {reply(folder, binary, 'do', REQUEST)['run']} --example", 0
    model.shutdown()


def commit(folder: Path) -> None:
    run(folder, "git", "add", "-A")
    run(folder, *GIT, "commit", "-m", "work")


def requirements(folder: Path, binary: str, size: int) -> Iterator[Step]:
    """Each requirement has a contract, a module that calls another, and a test."""
    for n in range(size):
        earlier = [f"REQ-N{n // 2}"] if n else []
        write(folder / f"knowledge/requirements/req-n{n}.md", requirement(f"REQ-N{n}", scenario(n), earlier))
        write(
            folder / f"src/part{n}.py", f"from part{n // 2} import *\ndef weigh{n}(g):\n    return weigh{n // 2}(g)\n"
        )
        write(folder / f"tests/test_{n}.py", f"from part{n} import *\ndef test_n{n}():\n    assert weigh{n}(1)\n")
        write(
            folder / f"specs/task-n{n}.spec.md",
            f"spec: task\nsatisfies: [REQ-N{n}]\n---\n## Intent\nWeigh.\n## Boundaries\n### Allowed Changes\n"
            f"- src/part{n}.py\n### Symbols\n- python: part{n}.weigh{n}\n"
            f"## Completion Criteria\n{scenario(n, f'test_n{n}')}",
        )
    write(folder / "runner.sh", RUNNER)
    write(folder / "intentc.toml", POLICY)
    run(folder, "git", "init", "-b", "main")
    commit(folder)
    yield from [("requirements", "code build", 0), ("requirements", "init --adopt", 0)]
    commit(folder)
    write(folder / "src/part0.py", "def weigh0(g):\n    return g < 2000\n")
    lines = ["req list", "req lint", "req graph", "code find weigh1", "code show weigh1", "code impact", "link", "plan"]
    lines += ["bundle REQ-N0", "contract accept task-n0", "verify", "req status REQ-N0", "why REQ-N0", "replay REQ-N0"]
    lines += ["implement REQ-N0 -- sh -c 'echo >> src/part0.py'", "archive", "wiki", "req export all.csv"]
    yield from (("requirements", line, 0) for line in lines)

    rows = "".join(f"R{n},The locker MUST log event {n}.,Event {n} is in the log\n" for n in range(size))
    write(folder / "log.csv", "id,requirement,acceptance\n" + rows)
    lines = ["req import log.csv", "req map log.csv --yes", "req transition log.csv --to accepted", "contract draft"]
    lines += ["req supersede REQ-N1 --by REQ-N2", "contract withdraw task-n1"]
    yield from (("requirements", line, 0) for line in lines)


def costs(binary: str, size: int) -> Iterator[tuple[str, str, Cost]]:
    for tour in (requests, requirements):
        with tempfile.TemporaryDirectory() as temporary:
            for grown, line, status in tour(Path(temporary), binary, size):
                words = shlex.split(line)
                name = " ".join(words[: 2 if words[0] in ("vocab", "req", "contract", "code") else 1])
                yield name, grown, run(Path(temporary), binary, *words, status=status)


def main() -> None:
    binary, usual = intentc(), int(sys.argv[1]) if sys.argv[1:] else USUAL
    for (name, grown, small), (_, _, large) in zip(costs(binary, usual), costs(binary, 10 * usual), strict=True):
        times = f"{small.processor:6.2f} s {large.processor:7.2f} s {large.processor / small.processor:5.1f} times"
        print(f"{name:18}{grown:13}{times} {large.megabytes:5.0f} MB", flush=True)


if __name__ == "__main__":
    main()
