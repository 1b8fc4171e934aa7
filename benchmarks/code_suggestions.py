"""Scores `link`'s suggestions on agent-spec's published crate, beside plain text search.

A case is a requirement whose contracts name Rust files of the crate, as allowed paths or by declared symbols. Those
files are the answer. The contracts are taken out of the workspace first, or are left with their scenarios alone.
"""

import json
import math
import re
import shutil
import statistics
import tempfile
from collections import Counter
from fnmatch import fnmatch
from pathlib import Path

from measure import intentc
from packages import crate, output

TOP = 5
# A contract that allows more of the crate than this says too little to be an answer.
WIDEST = 0.5
BOUNDARIES = re.compile(r"^## (?:Boundaries|边界).*?(?=^## |\Z)", re.MULTILINE | re.DOTALL)


def words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+|[\u4e00-\u9fff]", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())


def answers(folder: Path, sources: list[str]) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for contract in folder.glob("**/specs/*.spec.md"):
        text = contract.read_text()
        satisfies, boundaries = re.search(r"^satisfies: *\[(.*)\]", text, re.MULTILINE), BOUNDARIES.search(text)
        if not satisfies or not boundaries or "fixtures" in contract.parts:
            continue
        allowed = re.split(r"### (?:Forbidden|禁止)", boundaries[0])[0]
        patterns = re.findall(r"^- `?(src/[\w/*.]+)", allowed, re.MULTILINE)
        patterns += [f"src/{module}[./]*" for module in re.findall(r"rust-atlas: agent_spec::(\w+)", boundaries[0])]
        files = {path for path in sources if any(fnmatch(path, pattern) for pattern in patterns)}
        for requirement in satisfies[1].split(","):
            found.setdefault(requirement.strip(), set()).update(files)
    return {requirement: files for requirement, files in found.items() if 0 < len(files) <= WIDEST * len(sources)}


def search(query: str, files: dict[str, Counter[str]], is_ranked: bool) -> list[str]:
    """By BM25, or by how many times the query's words occur, as `grep -c` would give."""
    mean = statistics.mean(counts.total() for counts in files.values())
    spread = {word: sum(word in counts for counts in files.values()) for word in set(words(query))}

    def weight(word: str, counts: Counter[str]) -> float:
        rarity = math.log(1 + (len(files) - spread[word] + 0.5) / (spread[word] + 0.5))
        length = 1.2 * (0.25 + 0.75 * counts.total() / mean)
        return rarity * counts[word] / (counts[word] + length) if is_ranked else counts[word]

    return sorted(files, key=lambda path: -sum(weight(word, files[path]) for word in spread))[:TOP]


def suggested(folder: Path, binary: str, cases: list[str]) -> dict[str, list[str]]:
    reply = json.loads(output(folder, binary, "link", *cases, "--top", str(TOP), "--format", "json"))
    return {unit["requirement_id"]: [target["file"] for target in unit["targets"]] for unit in reply["suggestions"]}


def report(name: str, rankings: dict[str, list[str]], right: dict[str, set[str]]) -> None:
    ranks = [next((at for at, path in enumerate(rankings[case], 1) if path in right[case]), 0) for case in right]
    recall = statistics.mean(len(right[case] & set(rankings[case])) / min(TOP, len(right[case])) for case in right)
    reciprocal = statistics.mean(1 / rank if rank else 0 for rank in ranks)
    hits = f"first {ranks.count(1):2}, in the top five {sum(map(bool, ranks)):2} of {len(right)}"
    print(f"  {name:28}{hits}; recall {recall:.2f}, reciprocal rank {reciprocal:.2f}")


def main() -> None:
    binary = intentc()
    with tempfile.TemporaryDirectory() as temporary:
        whole, folder = Path(temporary, "crate"), Path(temporary, "workspace")
        crate("agent-spec", "1.4.0", whole)
        for part in ("src", "tests", "knowledge"):
            shutil.copytree(whole / part, folder / part)
        shutil.copy(whole / "Cargo.toml", folder)
        sources = sorted(str(path.relative_to(folder)) for path in folder.glob("src/**/*.rs"))
        texts = {}
        for document in folder.glob("knowledge/requirements/*.md"):
            if named := re.search(r"^id: *(\S+)", text := document.read_text(), re.MULTILINE):
                # Its source trace may name the answer, and intentc does not read it either.
                texts[named[1]] = text.split("## Source Trace")[0]
        right = {case: files for case, files in sorted(answers(whole, sources).items()) if case in texts}
        files = {path: Counter(words(f"{path} {(folder / path).read_text()}")) for path in sources}
        output(folder, binary, "init")
        sides = {
            "count of words": {case: search(texts[case], files, False) for case in right},
            "BM25 over files": {case: search(texts[case], files, True) for case in right},
            "intentc": suggested(folder, binary, list(right)),
        }
        (folder / "specs").mkdir(exist_ok=True)
        for contract in (path for path in whole.glob("**/specs/*.spec.md") if "fixtures" not in path.parts):
            text = re.sub(r"^(?:depends|inherits):.*\n", "", BOUNDARIES.sub("", contract.read_text()), flags=re.MULTILINE)
            (folder / "specs" / contract.name).write_text(text)
        sides["intentc, with bound tests"] = suggested(folder, binary, list(right))
    without_main = {case: files - {"src/main.rs"} for case, files in right.items() if files != {"src/main.rs"}}
    for heading, cases in [("All files", right), ("Not counting src/main.rs, which most contracts allow", without_main)]:
        print(heading)
        for name, rankings in sides.items():
            report(name, rankings, cases)


if __name__ == "__main__":
    main()
