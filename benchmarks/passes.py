"""The embedded model's passes, beside llama.cpp built for this processor.

Both sides run the same GGUF file with the same threads, in alternating rounds. Each reads a prompt, and then makes
short passes after it, scoring every position. llama.cpp is timed with and without flash attention, and the faster
counts. It comes from llama-cpp-python, which pip compiles on first use, unless this Python can import it already.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import time
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from measure import ROOT

PEER = "llama-cpp-python==0.3.38"
COUNTS = [1, 4, 16]
# As in the `passes` example.
REPEATS = 5

# Milliseconds for a pass of so many tokens. The prompt is under 0.
Times = dict[int, float]


def passes_example() -> str:
    if named := os.environ.get("PASSES"):
        return named
    build = ["cargo", "build", "--release", "--locked", "--package", "intentc-models", "--example", "passes"]
    subprocess.run(build, cwd=ROOT, check=True)
    return str(ROOT / "target/release/examples/passes")


def restart_with_peer() -> None:
    python = ROOT / "target/peers/llama/bin/python"
    if sys.prefix == str(python.parent.parent):
        raise SystemExit(f"{python} cannot import llama_cpp")
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", python.parent.parent], check=True)
    install = [str(python), "-m", "pip", "install", "--quiet", "--no-binary", "llama-cpp-python", PEER]
    subprocess.run(install, check=True, env=os.environ | {"CMAKE_ARGS": "-DGGML_NATIVE=ON"})
    os.execv(python, [str(python), *sys.argv])


def ours(example: str, model: Path, depth: int, threads: int) -> Times:
    environment = os.environ | {"RAYON_NUM_THREADS": str(threads)}
    child = subprocess.run([example, model, str(depth)], check=False, env=environment, capture_output=True, text=True)
    prefill = re.search(r"^prefill +([\d.]+) tokens/s", child.stdout, re.MULTILINE)
    if child.returncode != 0 or not prefill:
        raise SystemExit(f"{example} exited {child.returncode}: {child.stderr}")
    passes = re.findall(r"^pass of +(\d+) +([\d.]+) ms", child.stdout, re.MULTILINE)
    return {0: 1000 * depth / float(prefill[1])} | {int(count): float(ms) for count, ms in passes}


class Peer:
    def __init__(self, model: Path, depth: int, threads: int, flash: bool) -> None:
        self.depth = depth
        self.llama: Any = import_module("llama_cpp").Llama(
            str(model), n_ctx=depth + 32, n_threads=threads, n_threads_batch=threads, flash_attn=flash, verbose=False
        )
        text = "".join(f"Parcel {line} left the depot on time. " for line in range(depth + 32))
        self.tokens: list[int] = self.llama.tokenize(text.encode(), add_bos=False)
        # Brings the weights into memory.
        self.feed(0, 2, score_all=True)

    def feed(self, start: int, count: int, score_all: bool) -> float:
        """Goes below `Llama.eval`, which would add the time that Python takes to copy the scores."""
        context, batch, end = self.llama._ctx, self.llama._batch, start + count
        context.kv_cache_seq_rm(0, start, -1)
        began = time.perf_counter()
        for at in range(start, end, self.llama.n_batch):
            batch.set_batch(self.tokens[at : min(at + self.llama.n_batch, end)], at, score_all)
            context.decode(batch)
        # Waits for the work to end.
        context.get_logits_ith(-1)
        return 1000 * (time.perf_counter() - began)

    def times(self) -> Times:
        times = {0: self.feed(0, self.depth, score_all=False)}
        for count in COUNTS:
            times[count] = statistics.median(self.feed(self.depth, count, score_all=True) for _ in range(REPEATS))
        return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a GGUF file, such as one in the folder of models")
    parser.add_argument("--depth", type=int, default=512, help="tokens in the prompt")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if not options.model.is_file() or min(options.depth, options.threads, options.rounds) < 1:
        parser.error("the model must be a file, and the numbers positive")
    if not find_spec("llama_cpp"):
        restart_with_peer()

    example, settings = passes_example(), (options.model.resolve(), options.depth, options.threads)
    plain, flash = Peer(*settings, flash=False), Peer(*settings, flash=True)
    rounds = [(ours(example, *settings), plain.times(), flash.times()) for _ in range(options.rounds)]

    peer = import_module("llama_cpp")
    print(f"llama-cpp-python {peer.__version__}: {peer.llama_print_system_info().decode().strip()}")
    print(f"{options.model.name}, {options.threads} threads, median of {options.rounds} rounds\n")
    print("| Work | intentc, ms | llama.cpp, ms | With flash attention, ms | Ratio to the faster |")
    print("| --- | --- | --- | --- | --- |")
    for count in [*COUNTS, 0]:
        own, *others = (statistics.median(times[count] for times in side) for side in zip(*rounds, strict=True))
        work = f"Pass of {count}" if count else f"Prompt of {options.depth}"
        print(f"| {work} | {own:.1f} | {others[0]:.1f} | {others[1]:.1f} | {own / min(others):.2f} |")


if __name__ == "__main__":
    main()
