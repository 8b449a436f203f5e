"""Keeps the phrasings of the evaluation and development cases out of training."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from phrasebook import SLOT

ROOT = Path(__file__).parent.parent
CASES = [
    *sorted((ROOT / "operator/eval/cases").glob("*.toml")),
    *sorted((ROOT / "tests/bench").glob("starter-*.toml")),
    *sorted((ROOT / "training").glob("development*.toml")),
]
ARGUMENTS = ("path", "pattern", "command", "content", "old", "new")
FILE_NAME = re.compile(r"[A-Za-z0-9_/-]+\.[a-z]{1,4}\b")
COURTESY = re.compile(
    r"\b(please|(can|could|would) you|for me|now)\b|(?<=[てで])(ください|ほしい|くれる|もらえ(る|ますか)|おいて|みて)"
)
# Two wordings are the same phrasing when they share this much of their letter triples (Jaccard's index).
SAME = 0.7


def triples(wording: str) -> frozenset[str]:
    """Of the wording alone: without its arguments, courtesies, case, spaces and punctuation."""
    bare = re.sub(r"\W", "", COURTESY.sub("", FILE_NAME.sub("_", SLOT.sub("_", wording)).casefold()))
    return frozenset(f"^{bare}$"[at : at + 3] for at in range(len(bare)))


def held_out_wordings() -> Iterator[str]:
    for file in CASES:
        tables = tomllib.loads(file.read_text(encoding="utf-8"))
        for case in (case for name in ("english", "japanese") for case in tables[name]):
            values = [*(case[name] for name in ARGUMENTS if name in case), *case.get("attach", [])]
            wording = case["request"]
            for value in sorted(values, key=len, reverse=True):
                wording = wording.replace(value, "{value}")
            yield wording


@cache
def held_out_triples() -> list[frozenset[str]]:
    return [triples(wording) for wording in held_out_wordings()]


@cache
def is_held_out(wording: str) -> bool:
    ours = triples(wording)
    return any(len(ours & theirs) * (1 + SAME) >= SAME * (len(ours) + len(theirs)) for theirs in held_out_triples())
