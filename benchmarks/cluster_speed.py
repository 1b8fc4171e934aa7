"""Runs a second with 1, 2 and 4 workers beside the local runtime, when a machine can make only a few slow calls at once."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from cluster import Api, Cluster, api
from measure import intentc, write

SLOTS = 4
SECONDS = 1
CLIENTS = 32
RUNS = 64
SETTINGS = '[backends.local]\nkind = "program"\n[policy]\nallow = ["put"]\n'


def workspace(folder: Path, seconds: float) -> Path:
    command = ["sh", "-c", f"sleep {seconds}", "{id}"]
    operations = "".join(
        f'[operations.{name}]\neffect = "{effect}"\nparams.id = "string"\ncall.command = {command}\n'
        for name, effect in [("get", "read"), ("put", "write")]
    )
    write(folder / "intentc.toml", SETTINGS)
    write(folder / "vocabulary/local.toml", f'backend = "local"\n{operations}')
    return folder


def rate(server: Api, clients: int = CLIENTS, runs: int = RUNS) -> float:
    def submit(number: int) -> None:
        state = server.ask("/v1/intents", {"intent": f'get(id="{number}"); put(id="{number}")', "wait": 300})
        if state.get("status") != "succeeded":
            raise SystemExit(str(state))

    submit(runs)
    start = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        list(pool.map(submit, range(runs)))
    return runs / (time.perf_counter() - start)


def main() -> None:
    binary = intentc("temporal")
    with tempfile.TemporaryDirectory() as temporary:
        slow, quick = workspace(Path(temporary, "slow"), SECONDS), workspace(Path(temporary, "quick"), 0)
        print(f"A read and a write of {SECONDS} s each, {SLOTS} calls at once on a machine")
        with api(binary, slow) as server:
            # The local runtime has no such bound of its own, and a run makes one call at a time.
            local = rate(server, SLOTS)
            print(f"  local         {local:6.2f} runs a second; {rate(server):.2f} if the machine has no bound")
        with closing(Cluster(binary, slow, "--calls", str(SLOTS))) as cluster:
            for workers in (1, 2, 4):
                while len(cluster.workers) < workers:
                    cluster.add_worker()
                with api(binary, slow, "--temporal", cluster.address) as server:
                    found = rate(server)
                print(f"  {workers} on Temporal {found:6.2f} runs a second, {found / local:.2f} times local")
        print("Calls that take no time")
        with api(binary, quick) as server:
            print(f"  local         {rate(server, 8):6.2f} runs a second; one alone takes {1 / rate(server, 1, 20):.3f} s")
        with closing(Cluster(binary, quick)) as cluster, api(binary, quick, "--temporal", cluster.address) as server:
            cluster.add_worker()
            print(f"  1 on Temporal {rate(server):6.2f} runs a second; one alone takes {1 / rate(server, 1, 20):.3f} s")


if __name__ == "__main__":
    main()
