"""Answers a call with the bytes that it asks for: `start`, then `repeated` without end if there is one.

With no argument it is an MCP server on stdio. With `http` it prints a loopback port, and serves MCP at `/mcp` and plain
HTTP at any other path until its input closes; a call then gives the media `type` too. In `start`, `ID` is the request's
id. With `pages`, its list of tools has no end.
"""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BufferedIOBase
from typing import Any, BinaryIO

Json = dict[str, Any]


def script_for(request: Json) -> Json:
    if request["method"] == "tools/call":
        script: Json = request["params"]["arguments"]
        return {**script, "start": script["start"].replace("ID", json.dumps(request["id"]))}
    outcome: Json = {"error": {"code": -32601, "message": "no such method"}}
    if request["method"] == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "flood", "version": "1"}}
        outcome = {"result": {"protocolVersion": "2025-06-18", **about}}
    if request["method"] == "tools/list":
        more = {"nextCursor": str(request["id"])} if "pages" in sys.argv else {}
        outcome = {"result": {"tools": [{"name": "t", "inputSchema": {"type": "object"}}], **more}}
    return {"start": json.dumps({"jsonrpc": "2.0", "id": request["id"], **outcome}) + "\n", "type": "application/json"}


def play(script: Json, output: BinaryIO | BufferedIOBase) -> None:
    output.write(script["start"].encode())
    output.flush()
    while script.get("repeated"):
        output.write(script["repeated"].encode() * 100)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        script = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if self.path == "/mcp":
            script = script_for(script) if "id" in script else {"status": 202, "start": "", "type": "text/plain"}
        self.send_response(script.get("status", 200))
        self.send_header("content-type", script["type"])
        self.end_headers()
        play(script, self.wfile)


if "http" in sys.argv:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    print(server.server_port, flush=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    sys.stdin.read()
else:
    for message in map(json.loads, sys.stdin):
        if "id" in message:
            play(script_for(message), sys.stdout.buffer)
