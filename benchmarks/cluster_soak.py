"""Runs plans on three workers while killing them at random and restarting Temporal, then audits the tool's own log."""

import argparse
import random
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from cluster import Api, Cluster, api, kill
from measure import intentc, run, write

SETTINGS = '[backends.local]\nkind = "program"\n[policy]\nallow = ["pay"]\n'
# The write is made halfway through its call, so that a kill can fall on either side of it.
VOCABULARY = """backend = "local"
[operations.look]
effect = "read"
call.command = ["sleep", "0.2"]
[operations.pay]
params.id = "string"
call.command = ["sh", "-c", "sleep 0.2; kill -0 $PPID && echo $0 >> paid; sleep 0.2", "{id}"]
"""
WRITES = "abc"
AT_ONCE = 10
KILLS_A_RESTART = 8


def paid(folder: Path) -> list[str]:
    return (folder / "paid").read_text().split()


def see_through(server: Api, folder: Path, number: int) -> tuple[str, Counter[str]]:
    """Gives the run, and what had to be done for it. An unknown outcome is settled by looking in the log."""
    intent = "\n".join(f'look()\npay(id="{number}{name}")' for name in WRITES)
    sent, done = {"intent": intent, "idempotency_key": str(number)}, Counter[str]()
    while "status" not in (state := server.ask("/v1/intents", sent)):
        time.sleep(1)
    path = f"/v1/runs/{state['run']}"
    while (state := server.ask(f"{path}?wait=1"))["status"] != "succeeded":
        if state["status"] in ("failed", "refused", "declined"):
            raise SystemExit(f"a run is {state['status']}: {state}")
        if state["waits_for"] == "answer":
            doubted = next(step["words"] for step in state["steps"] if step["status"] == "unknown")
            answer = "done" if any(f"id: {entry})" in doubted for entry in paid(folder)) else "retry"
            reply = server.ask(f"{path}/answer", {"question": state["questions"][0]["id"], "answer": answer}, "approve")
            done[answer] += "status" in reply
        elif state["waits_for"] == "resume":
            done["resumed"] += "status" in server.ask(f"{path}/resume", {})
            time.sleep(0.5)
    return state["run"], done


def wreak_havoc(cluster: Cluster, chance: random.Random, is_over: threading.Event, done: Counter[str]) -> None:
    while not is_over.wait(chance.uniform(2, 6)):
        kill(cluster.workers.pop(chance.randrange(len(cluster.workers))))
        cluster.add_worker()
        done["workers killed"] += 1
        if done["workers killed"] % KILLS_A_RESTART == 2:
            kill(cluster.server)
            cluster.server = cluster.start_server()
            done["restarts"] += 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    arguments, binary = parser.parse_args(), intentc("temporal")
    with tempfile.TemporaryDirectory() as temporary:
        sender, tools = Path(temporary, "sender"), Path(temporary, "tools")
        for folder in (sender, tools):
            for name, text in {"intentc.toml": SETTINGS, "vocabulary/local.toml": VOCABULARY, "paid": ""}.items():
                write(folder / name, text)
        is_over, havoc = threading.Event(), Counter[str]()
        with closing(Cluster(binary, tools)) as cluster, api(binary, sender, "--temporal", cluster.address) as server:
            for _ in range(3):
                cluster.add_worker()
            with ThreadPoolExecutor(AT_ONCE + 1) as pool:
                chaos = pool.submit(wreak_havoc, cluster, random.Random(arguments.seed), is_over, havoc)
                try:
                    ended = list(pool.map(lambda number: see_through(server, tools, number), range(arguments.runs)))
                finally:
                    is_over.set()
                chaos.result()
        for name, _ in ended:
            run(sender, binary, "replay", name)
        log, done = paid(tools), sum((done for _, done in ended), havoc)
    wanted = [f"{number}{name}" for number in range(arguments.runs) for name in WRITES]
    repeated, lost = len(log) - len(set(log)), len(set(wanted) - set(log))
    is_ordered = sorted(log, key=lambda entry: int(entry[:-1])) == wanted
    print(f"{len(ended)} runs succeeded and replayed: {dict(done)}")
    print(f"Of {len(wanted)} writes, {repeated} repeated and {lost} lost; {'' if is_ordered else 'not '}in order")
    raise SystemExit(not is_ordered)


if __name__ == "__main__":
    main()
