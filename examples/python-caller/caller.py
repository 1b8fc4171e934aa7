"""Books a room with this program's own functions, while intentc validates, journals and waits for a person.

Run `intentc serve` in this folder, and set INTENTC_TOKEN to the token that it prints for submitting.
"""

import json
import os
import urllib.error
import urllib.request
from collections.abc import Callable
from typing import Any

URL = os.environ.get("INTENTC_URL", "http://127.0.0.1:7419")
INTENT = """
input seats: integer
room = find_room(seats=seats)
book_room(room=room.id, hour=9)
"""
SEATS = {"attic": 4, "studio": 8}
booked: set[tuple[str, int]] = set()


class Refused(Exception):
    """The answer is no, and nothing was changed."""


def find_room(seats: int) -> dict[str, Any]:
    for room, has in SEATS.items():
        if has >= seats:
            return {"id": room, "seats": has}
    raise Refused(f"no room seats {seats}")


def book_room(room: str, hour: int) -> str:
    if (room, hour) in booked:
        raise Refused(f"{room} is taken")
    booked.add((room, hour))
    return f"{room} at {hour}"


FUNCTIONS: dict[str, Callable[..., Any]] = {"find_room": find_room, "book_room": book_room}


def post(path: str, **members: Any) -> Any:
    headers = {"Authorization": f"Bearer {os.environ['INTENTC_TOKEN']}", "Content-Type": "application/json"}
    try:
        with urllib.request.urlopen(urllib.request.Request(URL + path, json.dumps(members).encode(), headers)) as reply:
            return json.load(reply)
    except urllib.error.HTTPError as refusal:
        raise SystemExit(json.load(refusal)["diagnostics"][0]["message"]) from None


def outcome_of(call: dict[str, Any]) -> dict[str, Any]:
    try:
        return {"outcome": "done", "result": FUNCTIONS[call["op"]](**call["args"])}
    except Refused as refusal:
        return {"outcome": "refused", "message": str(refusal)}
    except Exception as fault:  # noqa: BLE001
        # It may have got halfway, so a person must look before a write is made again.
        return {"outcome": "unknown", "message": repr(fault)}


def main() -> None:
    run = post("/v1/intents", intent=INTENT, inputs={"seats": 6})
    path = f"/v1/runs/{run['run']}"
    if run["waits_for"] == "approval":
        print(f"Approve run {run['run']} on the review page.", flush=True)
    while run["status"] in ("running", "waiting"):
        if run["waits_for"] == "resume":
            post(f"{path}/resume")
        taken = post(f"{path}/calls")
        for call in taken["calls"]:
            post(f"{path}/calls/{call['call']}", **outcome_of(call))
        run = taken["run"]
    print(run["status"], [step["result"] for step in run["steps"]], *(note["message"] for note in run["diagnostics"]))
    raise SystemExit(run["status"] != "succeeded")


if __name__ == "__main__":
    main()
