"""LangGraph's side of runtime.py, which runs it in an environment that has LangGraph: STEPS FOLDER RUNS."""

import json
import sqlite3
import sys
import time
from importlib import import_module
from pathlib import Path
from typing import Any, TypedDict


class State(TypedDict):
    n: int


def count(state: State) -> State:
    return {"n": state["n"] + 1}


def main() -> None:
    steps, folder, runs = int(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3])
    # By name, so that this file can be type-checked where LangGraph is not installed.
    graphs, checkpoints = import_module("langgraph.graph"), import_module("langgraph.checkpoint.sqlite")
    connection = sqlite3.connect(folder / "checkpoints.db", check_same_thread=False)
    saver = checkpoints.SqliteSaver(connection)
    saver.setup()
    connection.execute("PRAGMA synchronous=OFF")

    def chain(length: int) -> Any:
        builder = graphs.StateGraph(State).add_sequence([(f"s{step}", count) for step in range(length)])
        return builder.add_edge(graphs.START, "s0").compile(checkpointer=saver)

    def invoke(graph: Any, length: int, thread: str) -> None:
        config = {"configurable": {"thread_id": thread}, "recursion_limit": length + 1}
        if graph.invoke({"n": 0}, config, durability="sync") != {"n": length}:
            raise SystemExit("the chain did not count its steps")

    # What it imports on first use is start-up, and not the cost of a step.
    invoke(chain(10), 10, "warm-up")
    graph = chain(steps)
    cpu, wall = time.process_time(), time.perf_counter()
    for run in range(runs):
        invoke(graph, steps, str(run))
    print(json.dumps({"wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu}))


if __name__ == "__main__":
    main()
