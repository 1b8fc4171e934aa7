"""A Temporal server on loopback with its workers, and `intentc serve` in front of them or alone."""

import json
import os
import shutil
import socket
import subprocess
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from measure import ROOT

TEMPORAL = shutil.which("temporal", path=f"{os.environ['PATH']}:{ROOT}/target/temporal/bin") or "temporal"


def kill(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.wait()


class Cluster:
    def __init__(self, binary: str, folder: Path, *options: str) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.folder, self.address = folder, f"127.0.0.1:{self.port}"
        self.command = [binary, "worker", "--temporal", self.address, *options]
        self.server, self.workers = self.start_server(), list[subprocess.Popen[bytes]]()

    def start_server(self) -> subprocess.Popen[bytes]:
        options = ["--headless", "--ip", "127.0.0.1", "--port", str(self.port), "--db-filename", "temporal.db"]
        quiet = subprocess.DEVNULL
        server = subprocess.Popen([TEMPORAL, "server", "start-dev", *options], cwd=self.folder, stdout=quiet, stderr=quiet)
        describe = [TEMPORAL, "operator", "namespace", "describe", "--namespace", "default", "--address", self.address]
        while subprocess.run(describe, capture_output=True, check=False).returncode != 0:
            if server.poll() is not None:
                raise SystemExit("Temporal's server did not start")
            time.sleep(0.2)
        return server

    def add_worker(self) -> None:
        self.workers.append(subprocess.Popen(self.command, cwd=self.folder, stderr=subprocess.DEVNULL))

    def close(self) -> None:
        for process in [*self.workers, self.server]:
            kill(process)


class Api:
    def __init__(self, greeting: Any) -> None:
        self.url, self.tokens = greeting["url"], greeting["tokens"]

    def ask(self, path: str, body: dict[str, Any] | None = None, right: str = "submit") -> Any:
        """A refusal is given too: it has `diagnostics` and no `status`."""
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.url + path, data, {"Authorization": f"Bearer {self.tokens[right]}"})
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
                return json.load(reply)
        except urllib.error.HTTPError as refusal:
            return json.load(refusal)


@contextmanager
def api(binary: str, folder: Path, *options: str) -> Iterator[Api]:
    command = [binary, "serve", "--port", "0", "--format", "json", *options]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            yield Api(json.loads(server.stdout.readline()))
        finally:
            server.kill()
