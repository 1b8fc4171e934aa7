"""Fifty clients on the HTTP API beside the library called directly, and then the pages at 10,000 runs and requirements.

Each client sends some of its submissions twice under one key. The shop's own table says what was lost or repeated.
"""

import argparse
import json
import os
import secrets
import sqlite3
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

from measure import ROOT, intentc, requirement, run, scenario, write

CLIENTS = 50
STAGES = 5
INTENT = """input id: string
order = lookup_order(order_id=OrderId("4582"))
create_ticket(order_ref=order, priority="low", summary=id)
"""


@dataclass
class Server:
    pid: int
    address: str
    tokens: list[str]

    def megabytes(self) -> float:
        return int(Path(f"/proc/{self.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20

    def ask(self, connection: HTTPConnection, client: int, path: str, body: str | None = None) -> bytes:
        connection.request("POST" if body else "GET", path, body, {"Authorization": f"Bearer {self.tokens[client]}"})
        reply = connection.getresponse()
        if reply.status != 200:
            raise SystemExit(f"{path} gave {reply.status}: {reply.read().decode()}")
        return reply.read()


def shop(binary: str, folder: Path) -> Path:
    folder.mkdir()
    run(folder, binary, "init", "--example", "shop")
    settings = folder / "intentc.toml"
    settings.write_text(settings.read_text() + '[policy]\nallow = ["create_ticket"]\n')
    return folder


@contextmanager
def serving(binary: str, folder: Path) -> Iterator[Server]:
    tokens, file = [secrets.token_hex(20) for _ in range(CLIENTS)], folder.parent / "clients.toml"
    file.write_text("".join(f'[clients.c{n}]\ntoken = "{token}"\nmay = "submit"\n' for n, token in enumerate(tokens)))
    command = [binary, "serve", "--port", "0", "--clients", str(file), "--format", "json"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as child:
        try:
            assert child.stdout
            yield Server(child.pid, json.loads(child.stdout.readline())["url"].removeprefix("http://"), tokens)
        finally:
            child.kill()


def submit_all(server: Server, ids: range) -> list[float]:
    """Gives the seconds that each took."""

    def share(client: int) -> list[float]:
        connection, times = HTTPConnection(server.address), []
        for number, run_id in enumerate(ids[client::CLIENTS]):
            sent = {"intent": INTENT, "inputs": {"id": str(run_id)}, "idempotency_key": str(run_id), "wait": 300}
            start = time.perf_counter()
            first = json.loads(server.ask(connection, client, "/v1/intents", json.dumps(sent)))
            times.append(time.perf_counter() - start)
            is_resent = number % 10 == 0
            again = json.loads(server.ask(connection, client, "/v1/intents", json.dumps(sent))) if is_resent else first
            if first["status"] != "succeeded" or again["run"] != first["run"]:
                raise SystemExit(f"{run_id} gave {first}, and then {again}")
        return times

    with ThreadPoolExecutor(CLIENTS) as pool:
        return [seconds for times in pool.map(share, range(CLIENTS)) for seconds in times]


def audit(folder: Path, runs: int) -> None:
    made = [int(row[0]) for row in sqlite3.connect(folder / "shop.db").execute("SELECT summary FROM tickets")]
    lost, repeated = runs - len(set(made)), len(made) - len(set(made))
    print(f"  {lost} lost, {repeated} repeated")
    if lost or repeated:
        raise SystemExit(1)


def time_pages(server: Server, *paths: str) -> None:
    for path in paths:
        times = []
        for _ in range(3):
            start = time.perf_counter()
            size = len(server.ask(HTTPConnection(server.address), 0, f"/page/{path}"))
            times.append(time.perf_counter() - start)
        print(f"  {path:32}{statistics.median(times):6.2f} s{size / 1000:6.0f} kB")


def library() -> str:
    if "INTENTC" not in os.environ:
        build = ["cargo", "build", "--release", "--locked", "--package", "intentc", "--example", "throughput"]
        subprocess.run(build, cwd=ROOT, check=True)
    return str(Path(intentc()).parent / "examples/throughput")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10_000)
    runs, binary = parser.parse_args().runs, intentc()
    with tempfile.TemporaryDirectory() as temporary:
        direct, served = shop(binary, Path(temporary, "direct")), shop(binary, Path(temporary, "served"))
        peer = run(direct, library(), ".", INTENT, str(CLIENTS), str(runs))
        print(f"The library, on {CLIENTS} threads: {runs / peer.seconds:.0f} runs a second, {peer.megabytes:.0f} MB")
        audit(direct, runs)
        with serving(binary, served) as server:
            start, times, sizes = time.perf_counter(), [], []
            for stage in range(STAGES):
                times += submit_all(server, range(runs * stage // STAGES, runs * (stage + 1) // STAGES))
                sizes.append(f"{server.megabytes():.0f}")
            seconds, centiles = time.perf_counter() - start, statistics.quantiles(times, n=100)
            print(f"The API: {runs / seconds:.0f} runs a second, {peer.seconds / seconds:.2f} of the library's")
            print(f"  median {centiles[49]:.2f} s, 99th percentile {centiles[98]:.2f} s, slowest {max(times):.2f} s")
            print(f"  MB after each fifth: {', '.join(sizes)}")
            audit(served, runs)
            print(f"Pages at {runs:,} runs")
            newest = json.loads(server.ask(HTTPConnection(server.address), 0, "/v1/runs"))["runs"][0]["run"]
            time_pages(server, "inbox", "runs", f"runs/{newest}")
            for n in range(runs):
                text = requirement(f"REQ-N{n}", scenario(n), [f"REQ-N{n // 2}"] if n else [])
                write(served / f"knowledge/requirements/req-n{n}.md", text)
            run(served, binary, "init", "--adopt")
            print(f"With {runs:,} requirements too")
            time_pages(server, "inbox", "requirements", "requirements?search=n77", "requirements/REQ-N7", "graph")


if __name__ == "__main__":
    main()
