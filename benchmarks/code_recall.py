"""How many of the definitions that an independent indexer finds in a published package are in the code graph.

A definition counts if the indexer gives it a global name as a type, a value, a member or a macro. It is found if the
graph has a symbol of that name in that file, whose name is on that line. RUST_ANALYZER names rust-analyzer.
"""

import argparse
import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import intentc, write
from packages import crate, npm_install, output, python_package

PACKAGES = ["rust:regex-syntax@0.8.8", "python:click@8.1.8", "typescript:rxjs@7.8.2"]
# SCIP's grammar of descriptors: a parameter, a type parameter, or a name with the mark of what it is.
DESCRIPTOR = re.compile(r"\([^)]*\)(?!\.)|\[(?:`[^`]*`|[^\]])*\]|(?:`((?:[^`]|``)*)`|([\w$+-]+))(\([^)]*\)\.|[/#.:!])")
Place = tuple[str, int, str]


def varint(data: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while True:
        value, shift, at = value | (data[at] & 127) << shift, shift + 7, at + 1
        if data[at - 1] < 128:
            return value, at


def fields(data: bytes) -> Iterator[tuple[int, bytes]]:
    """The fields of a protobuf message. The index is not read with intentc's own reader, so as not to share its faults."""
    at = 0
    while at < len(data):
        key, start = varint(data, at)
        number, at = varint(data, start)
        if key & 7 == 2:
            start, at = at, at + number
        yield key >> 3, data[start:at]


def name_of(symbol: str) -> str | None:
    """None for a local, a module, a parameter, and anything inside a function or its signature."""
    if symbol.startswith("local "):
        return None
    descriptors = list(DESCRIPTOR.finditer(symbol.split(" ", 4)[4]))
    marks = [descriptor[3] or "" for descriptor in descriptors]
    if not marks or marks[-1] in ("", "/", ":") or any(mark.startswith("(") for mark in marks[:-1]):
        return None
    return (descriptors[-1][1] or descriptors[-1][2]).removeprefix("r#")


def definitions(index: Path) -> dict[str, list[Place]]:
    found: dict[str, list[Place]] = {}
    for document in (list(fields(value)) for number, value in fields(index.read_bytes()) if number == 2):
        path = dict(document)[1].decode()
        for occurrence in (dict(fields(value)) for number, value in document if number == 2):
            symbol = occurrence.get(2, b"local ").decode()
            if occurrence.get(3, b"\0")[0] & 1 and (name := name_of(symbol)):
                # scip-typescript spells these as `<constructor>`, `<get>name` and `<set>name`.
                name = re.sub(r"^<[gs]et>", "", name).strip("<>\"'")
                found.setdefault(f"{path} {symbol}", []).append((path, varint(occurrence[1], 0)[0] + 1, name))
    return found


def index(language: str, name: str, version: str, folder: Path) -> None:
    if language == "rust":
        crate(name, version, folder)
        output(folder, os.environ.get("RUST_ANALYZER", "rust-analyzer"), "scip", ".")
    elif language == "python":
        python_package(name, version, folder)
        write(folder / "environment.json", "[]")
        tool = npm_install("@sourcegraph/scip-python") / ".bin/scip-python"
        project = ["--project-name", name, "--project-version", version, "--environment", "environment.json"]
        output(folder, str(tool), "index", ".", "--quiet", *project)
    else:
        modules = npm_install("@sourcegraph/scip-typescript", f"{name}@{version}")
        shutil.copytree(modules / name / "src", folder / "src", ignore=shutil.ignore_patterns("tsconfig*"))
        write(folder / "package.json", json.dumps({"name": name, "version": version}))
        write(folder / "tsconfig.json", '{"compilerOptions": {"target": "esnext", "moduleResolution": "node"}}')
        output(folder, str(modules / ".bin/scip-typescript"), "index", "--no-progress-bar")


def score(package: str, folder: Path, binary: str, verbose: bool) -> None:
    output(folder, binary, "init")
    built = json.loads(output(folder, binary, "code", "build", "--out", "graph.json", "--format", "json"))
    graph = json.loads((folder / "graph.json").read_text())
    ours = {(symbol["file"], symbol["line"], symbol["name"]) for symbol in graph["symbols"]}
    theirs = definitions(folder / "index.scip")
    missed = [places[0] for places in theirs.values() if ours.isdisjoint(places)]
    found, resolved = len(theirs) - len(missed), sum(edge["provenance"] == "resolved" for edge in graph["edges"])
    print(f"{package:32}{found:6} of {len(theirs):5} definitions, {found / len(theirs):.2%}; {resolved} resolved edges")
    for line in [diagnostic["message"] for diagnostic in built["diagnostics"]] + (missed if verbose else []):
        print("   ", line)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", nargs="*", default=PACKAGES, metavar="LANGUAGE:NAME@VERSION")
    parser.add_argument("--missed", action="store_true", help="list the definitions that were not found")
    parser.add_argument("--keep", type=Path, help="a folder in which packages and their indexes are kept between runs")
    arguments, binary = parser.parse_args(), intentc()
    with tempfile.TemporaryDirectory() as temporary:
        for package in arguments.packages:
            language, name, version = re.split("[:@]", package)
            folder = (arguments.keep or Path(temporary)) / f"{name}-{version}"
            if not folder.exists():
                index(language, name, version, folder)
            score(package, folder, binary, arguments.missed)


if __name__ == "__main__":
    main()
