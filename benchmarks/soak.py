"""Kills intentc at random points of runs on the example shop, takes each run up again, and audits the shop's own log.

The seed fixes the points that are aimed at. What a process has reached by then also depends on the machine.
"""

import argparse
import itertools
import json
import os
import random
import re
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from measure import intentc, run, write

INTENT = """\
first = lookup_order(order_id=OrderId("4560"))
orders = lookup_order(order_id=id) for id in [OrderId("4561"), OrderId("4562"), OrderId("4563")] max 3
ticket = create_ticket(order_ref=first, priority="low", summary="first")
update_status(order_ref=first, status="cancelled")
refund = issue_refund(order_ref=first, reason=RefundReason("damaged_item"))
generate_report(kind="refunds", period="day")
create_ticket(order_ref=order, priority="low", summary=text(ticket.id, " ", refund.amount)) for order in orders max 3
update_status(order_ref=order, status="shipped") for order in orders max 3
issue_refund(order_ref=order, reason=RefundReason("late_delivery")) for order in orders max 3
last = lookup_order(order_id=OrderId("4564"))
send_notification(recipient=order.customer_email, template=NotificationTemplate("apology"), context=order)
    for order in orders max 3
send_notification(recipient=last.customer_email, template=NotificationTemplate("order_shipped"), context=last)
"""
IDEMPOTENT = "update_status"
# Triggers log each effect, and the result that the shop gives for it, in the effect's own transaction.
LOGGING = """
CREATE TABLE log (number INTEGER PRIMARY KEY, op TEXT, order_id TEXT, detail TEXT, result TEXT);
CREATE TRIGGER ticket AFTER INSERT ON tickets BEGIN INSERT INTO log VALUES (NULL, 'create_ticket', new.order_id,
    new.summary, json_object('id', new.id, 'order_id', new.order_id, 'priority', new.priority)); END;
CREATE TRIGGER refund AFTER INSERT ON refunds BEGIN INSERT INTO log VALUES (NULL, 'issue_refund', new.order_id,
    new.reason, json_object('id', new.id, 'order_id', new.order_id, 'amount', new.amount, 'reason', new.reason)); END;
CREATE TRIGGER mail AFTER INSERT ON outbox BEGIN INSERT INTO log VALUES (NULL, 'send_notification', new.order_id,
    new.template, json_object('id', new.id, 'recipient', new.recipient, 'subject', new.subject)); END;
CREATE TRIGGER status AFTER UPDATE ON orders BEGIN INSERT INTO log VALUES (NULL, 'update_status', new.id,
    new.status, 'null'); END;
"""


class Effect(NamedTuple):
    op: str
    order: str
    detail: str


FANNED_OUT = [
    ("create_ticket", "1 34.5"),
    (IDEMPOTENT, "shipped"),
    ("issue_refund", "late_delivery"),
    ("send_notification", "apology"),
]
WRITTEN = [
    Effect("create_ticket", "4560", "first"),
    Effect(IDEMPOTENT, "4560", "cancelled"),
    Effect("issue_refund", "4560", "damaged_item"),
    *(Effect(op, order, detail) for op, detail in FANNED_OUT for order in ["4561", "4562", "4563"]),
    Effect("send_notification", "4564", "order_shipped"),
]
Reply = dict[str, Any]


class Fault(Exception):
    pass


class Round:
    """One run in a shop of its own, from `run` to its end."""

    def __init__(self, binary: str, folder: Path, chance: random.Random, kills: int, start_up: float) -> None:
        self.binary, self.folder, self.chance, self.kills, self.start_up = binary, folder, chance, kills, start_up
        self.tally: Counter[str] = Counter()
        self.questions: set[str] = set()
        self.last_at_kill: Counter[Effect] = Counter()
        self.stopped_before: int | None = None
        self.story: list[str] = []

    def log(self) -> list[tuple[Effect, str]]:
        with closing(sqlite3.connect(self.folder / "shop.db")) as shop:
            rows = shop.execute("SELECT op, order_id, detail, result FROM log ORDER BY number").fetchall()
        return [(Effect(*row[:3]), row[3]) for row in rows]

    def commits(self) -> int:
        """SQLite's file change counter, which is read without taking a lock that the shop would wait for."""
        with open(self.folder / "shop.db", "rb", buffering=0) as shop:
            return int.from_bytes(os.pread(shop.fileno(), 4, 24), "big")

    def kill(self, child: subprocess.Popen[bytes]) -> None:
        """Starting takes longer than many writes, so most points are counted from a write and not from the start."""
        writes, fraction = self.chance.choice([0, 0, 1, 1, 2, 3]), self.chance.random()
        start, before = time.perf_counter(), self.commits()
        while self.commits() < before + writes and child.poll() is None:
            time.sleep(0.0005)
        if writes and child.poll() is None:
            self.start_up += (time.perf_counter() - start - self.start_up) / 4
        time.sleep(self.start_up * fraction if writes == 0 else self.start_up * fraction**2 / 4)
        child.kill()

    def command(self, *arguments: str, may_kill: bool = True) -> Reply | None:
        """The command's reply, or None if it was killed while it was alive."""
        with tempfile.TemporaryFile() as output:
            child = subprocess.Popen(
                [self.binary, "--format", "json", "--yes", *arguments],
                cwd=self.folder,
                env=os.environ | {"INTENTC_USER": "soak"},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.DEVNULL,
            )
            try:
                if may_kill and self.tally["kills"] < self.kills:
                    self.kill(child)
                status = child.wait()
            finally:
                child.kill()
            output.seek(0)
            text = output.read().decode()
        self.story.append(f"{' '.join(arguments)}: {status}")
        if may_kill and status == -signal.SIGKILL:
            self.tally.update(["kills", f"kills of `{arguments[0]}`"])
            self.last_at_kill.update(effect for effect, _ in self.log()[-1:])
            return None
        reply: Reply = json.loads(text or "{}")
        if status != {"waiting": 3, "failed": 1}.get(reply.get("status", ""), 0):
            raise Fault(f"`{arguments[0]}` exited {status}: {text}")
        return reply

    def ask(self, *arguments: str) -> Reply:
        return self.command(*arguments, may_kill=False) or {}

    def truth(self, question: Reply) -> str:
        """What a person who looks in the shop would answer."""
        named = re.search(r'whether `(\w+)` took effect.*?"id":"(\d+)"', question["text"])
        if question["kind"] != "unknown_outcome" or not named:
            raise Fault(f"an unexpected question: {question}")
        results = [result for effect, result in self.log() if effect[:2] == named.groups()]
        if question["id"] not in self.questions:
            self.questions.add(question["id"])
            self.tally.update(["writes left in doubt", f"writes left in doubt, {'made' if results else 'not made'}"])
        if results:
            return "done" if named[1] == "send_notification" else results[0]
        if self.chance.random() < 0.05:
            self.stopped_before = [effect[:2] for effect in WRITTEN].index((named[1], named[2]))
            return "stop"
        return "retry"

    def play(self) -> None:
        runs: list[Reply] = []
        while not runs:
            reply = self.command("run", "soak.intent")
            runs = self.ask("runs")["runs"]
        while reply is None or reply["status"] == "waiting":
            if reply is None:
                reply = self.command("resume", runs[0]["run"])
            elif len(reply["questions"]) == 1:
                reply = self.command("answer", reply["questions"][0]["id"], self.truth(reply["questions"][0]))
            else:
                raise Fault(f"the run waits, but not for one answer: {reply}")
        self.audit(reply)

    def audit(self, reply: Reply) -> None:
        made = []
        for effect, repeats in itertools.groupby(effect for effect, _ in self.log()):
            again = len(list(repeats)) - 1
            if again > (self.last_at_kill[effect] if effect.op == IDEMPOTENT else 0):
                raise Fault(f"{effect} was repeated")
            self.tally["idempotent steps sent again"] += again
            made.append(effect)
        stopped = reply["status"] == "failed" and [fault["code"] for fault in reply["diagnostics"]] == ["stopped"]
        if reply["status"] != "succeeded" and not (stopped and self.stopped_before is not None):
            raise Fault(f"the run did not succeed: {reply}")
        if made != WRITTEN[: self.stopped_before if stopped else None]:
            raise Fault(f"a write was lost, repeated or out of order: {made}")
        if not self.ask("replay", reply["run"])["same"]:
            raise Fault("the replay differs")
        self.tally.update({"runs": 1, "runs ended by `stop`": int(stopped), "writes audited": len(made)})


def soak(binary: str, template: Path, seed: str, kills: int) -> Counter[str]:
    tally: Counter[str] = Counter()
    start_up = run(template, binary, "check", "soak.intent").seconds
    while tally["kills"] < kills:
        name = f"{seed}-{tally['runs']}"
        folder = template.with_name(name)
        # With no store yet, so that kills also land while it is being made.
        shutil.copytree(template, folder, ignore=shutil.ignore_patterns(".intentc"))
        current = Round(binary, folder, random.Random(name), kills - tally["kills"], start_up)
        try:
            current.play()
        except Fault as fault:
            raise SystemExit("\n".join([*current.story, str(fault), f"The workspace is kept in {folder}"])) from None
        tally.update(current.tally)
        start_up = current.start_up
        shutil.rmtree(folder)
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000, help="how many must land on a live process")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=2, help="how many shops are used side by side")
    options = parser.parse_args()
    if options.kills < 1 or options.jobs < 1:
        parser.error("--kills and --jobs must be at least 1")
    binary = intentc()
    binary, start = os.path.abspath(shutil.which(binary) or binary), time.perf_counter()
    template = Path(tempfile.mkdtemp(prefix="intentc-soak-"), "template")
    write(template / "soak.intent", INTENT)
    run(template, binary, "init", "--example", "shop")
    with closing(sqlite3.connect(template / "shop.db")) as shop:
        shop.executescript(LOGGING)
    tally: Counter[str] = Counter()
    with ThreadPoolExecutor(options.jobs) as pool:
        shares = [len(range(job, options.kills, options.jobs)) for job in range(options.jobs)]
        jobs = [pool.submit(soak, binary, template, f"{options.seed}-{n}", kills) for n, kills in enumerate(shares)]
        for job in jobs:
            tally.update(job.result())
    shutil.rmtree(template.parent)
    for name, count in sorted(tally.items()):
        print(f"{count:6}  {name}")
    seconds = time.perf_counter() - start
    print(
        f"No write repeated, lost or out of order; every replay clean. {seconds:.0f} s, load {os.getloadavg()[0]:.1f}"
    )


if __name__ == "__main__":
    main()
