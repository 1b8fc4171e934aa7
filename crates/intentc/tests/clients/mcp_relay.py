"""The official MCP client, driven a line at a time: `[tool, arguments]` in, and the result out.

Its arguments are a URL and a token, or a command. The first line out is the list of tools.
"""

import asyncio
import json
import os
import sys

import httpx2
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client


async def main(mode, target, *rest):
    if target.startswith("http"):
        http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {rest[0]}"}, timeout=300, trust_env=False)
        server = streamable_http_client(target, http_client=http)
    else:
        server = StdioServerParameters(command=target, args=list(rest), env=dict(os.environ))
    async with Client(server, mode=mode) as client:
        print((await client.list_tools()).model_dump_json(by_alias=True), flush=True)
        while line := await asyncio.to_thread(sys.stdin.readline):
            try:
                print((await client.call_tool(*json.loads(line))).model_dump_json(by_alias=True), flush=True)
            except MCPError as error:
                print(json.dumps({"error": str(error)}), flush=True)


asyncio.run(main(*sys.argv[1:]))
