"""An MCP server over stdio that plays `script.json` and lists `tools.json`, both in its working folder.

It adds each `tools/` request to `requests.jsonl`, from which a later process also learns where the script stands.
Besides `method`, `params` and `result` (or `error`), a reply may have `before` (raw lines), `repeat`, `any_order`,
`after_next` (answer once the next request has been answered) and `instead` (`exit` or `nothing`). The script may have
`before_initialize`, `discover` (`answer` or `exit`) and `interrupt_after`, which holds that reply until `go` exists.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

Json = dict[str, Any]
SCRIPT: Json = json.loads(Path("script.json").read_text())
LOG = Path("requests.jsonl")


def log(entry: Json) -> None:
    with LOG.open("a") as file:
        file.write(json.dumps(entry) + "\n")


def scripted(method: str, params: Json) -> int | None:
    played = {json.loads(line).get("reply") for line in LOG.read_text().splitlines()}
    for index, reply in enumerate(SCRIPT["replies"]):
        if index in played and not reply.get("repeat"):
            continue
        if (reply["method"], reply["params"]) == (method, params):
            return index
        if index not in played and not reply.get("any_order"):
            break
    return None


def reply_to(method: str, params: Json) -> Json:
    about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "mock", "version": "1"}}
    is_modern = SCRIPT.get("discover") == "answer"
    if method == "server/discover" and is_modern:
        caching = {"ttlMs": 0, "cacheScope": "private"}
        return {"result": {"resultType": "complete", "supportedVersions": ["2026-07-28"], **caching, **about}}
    if method == "server/discover":
        return {"error": {"code": -32601, "message": "no such method"}, "instead": SCRIPT.get("discover")}
    if method == "initialize" and not is_modern:
        return {"result": {"protocolVersion": "2025-06-18", **about}}
    index = scripted(method, params)
    is_plain_list = (method, params) == ("tools/list", {}) and Path("tools.json").exists()
    log({"method": method, "params": params, "reply": index, "expected": index is not None or is_plain_list})
    if index is None and is_plain_list:
        return {"result": json.loads(Path("tools.json").read_text())}
    if index is None:
        return {"error": {"code": -32600, "message": f"not in the script: {method} {json.dumps(params)}"}}
    if SCRIPT.get("interrupt_after") == index + 1:
        Path("held").touch()
        deadline = time.monotonic() + 60
        while not Path("go").exists() and time.monotonic() < deadline:
            time.sleep(0.01)
    reply: Json = SCRIPT["replies"][index]
    return reply


def main() -> None:
    LOG.touch()
    for line in SCRIPT.get("before_initialize", []):
        print(line, flush=True)
    held: list[str] = []
    for line in sys.stdin:
        request = json.loads(line)
        if "method" not in request:
            log({"method": "an answer to nothing", "params": request, "expected": False})
        if "id" not in request or "method" not in request:
            continue
        params = {key: value for key, value in request.get("params", {}).items() if key != "_meta"}
        reply = reply_to(request["method"], params)
        if reply.get("instead") == "exit":
            sys.exit("the mock gave up")
        if reply.get("instead") == "nothing":
            continue
        outcome = {key: reply[key] for key in ("result", "error") if key in reply}
        held = [*reply.get("before", []), json.dumps({"jsonrpc": "2.0", "id": request["id"], **outcome}), *held]
        if not reply.get("after_next"):
            print("\n".join(held), flush=True)
            held = []


if __name__ == "__main__":
    main()
