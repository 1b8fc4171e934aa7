"""Fills a target's corpus from the tests and the manual, and its dictionary from the parsers' own words."""

import ast
import hashlib
import re
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CRATES = {
    "code": "code",
    "documents": "intake",
    "imports": "import",
    "indexes": "code",
    "intents": "ir",
    "reports": "parse",
    "specs": "spec",
    "tables": "intake",
    "vocabularies": "ir",
}
RUST_STRING = re.compile(r"""'"'|r(#+)"(.*?)"\1|"((?:[^"\\]|\\.)*)\"""", re.DOTALL)
# In the tests, `json!` holds JSON more often than not.
JSON_MACRO = re.compile(r"json!\((\{.*?\})\)", re.DOTALL)


def strings(code: str) -> Iterator[str]:
    for _, raw, escaped in RUST_STRING.findall(code):
        try:
            yield raw or ast.literal_eval('"""' + re.sub(r"\\\n\s*|\\u\{\w+\}", "", escaped) + '"""')
        except SyntaxError:
            yield escaped


def seeds(target: str) -> Iterator[bytes]:
    for page in ROOT.glob("docs/*.md"):
        yield from (block.partition(b"\n")[2] for block in page.read_bytes().split(b"```")[1::2])
    folders = [f"fuzz/seeds/{target}", f"crates/{CRATES[target]}/tests", "crates/intentc/tests/cases"]
    for file in (file for folder in folders for file in (ROOT / folder).rglob("*") if file.is_file()):
        if file.suffix == ".rs":
            yield from (text.encode() for text in [*strings(file.read_text()), *JSON_MACRO.findall(file.read_text())])
        else:
            yield file.read_bytes().split(b"\n---\n", 1)[-1] if file.suffix == ".snap" else file.read_bytes()
    yield from (file.read_bytes() for file in ROOT.glob("crates/*/tests/fixtures/*.toml"))


def main(target: str) -> None:
    warnings.simplefilter("ignore")
    corpus = ROOT / "fuzz/corpus" / target
    corpus.mkdir(parents=True, exist_ok=True)
    for seed in seeds(target):
        (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    sources = (ROOT / "crates" / CRATES[target] / "src").rglob("*.rs")
    words = {word.encode() for file in sources for word in strings(file.read_text()) if 0 < len(word) <= 20}
    lines = ('"' + "".join(f"\\x{byte:02x}" for byte in word) + '"\n' for word in sorted(words))
    corpus.with_suffix(".dict").write_text("".join(lines))


if __name__ == "__main__":
    main(sys.argv[1])
