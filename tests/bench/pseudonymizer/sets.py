"""The labelled sets, in the format of `score.py`.

Our own sets are model-written and model-labelled. `%%` parts documents, `⟦kind|text⟧` is a label, and a label with no
kind is a person. In a credential, `{24}`, `{hex32}`, `{upper16}` and `{b64-9}` become random characters, so that no
file holds anything that looks like a real key.
"""

import base64
import json
import random
import re
import string
from pathlib import Path
from typing import Any

Document = dict[str, Any]

LABEL = re.compile(r"⟦(?:([a-z_]+)\|)?(.*?)⟧", re.DOTALL)
NOISE = re.compile(r"\{(hex|upper|b64-|)(\d+)\}")
ALPHABETS = {"hex": "0123456789abcdef", "upper": string.ascii_uppercase + string.digits}
# The scorer counts these only under the name of a direct identifier.
SCORED_AS = {"user": "account", "mac": "ip", "birth": "gov_id"}


def own(path: Path) -> list[Document]:
    """Reads one of our own sets."""
    rng = random.Random(path.name)
    return [parse(marked, rng) for marked in path.read_text(encoding="utf-8").removesuffix("\n").split("\n%%\n")]


def public(path: Path, half: str) -> list[Document]:
    """Half of a public set: counting from 0, even rows are for development and odd rows are the test."""
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]
    return rows[half == "test" :: 2]


def parse(marked: str, rng: random.Random) -> Document:
    def noise(match: re.Match[str]) -> str:
        drawn = "".join(rng.choices(ALPHABETS.get(match[1], string.ascii_letters + string.digits), k=int(match[2])))
        return base64.b64encode(drawn.encode()).decode() if match[1] == "b64-" else drawn

    text, spans, copied = "", [], 0
    for label in LABEL.finditer(marked):
        kind = label[1] or "person"
        value = NOISE.sub(noise, label[2]).replace("{rule}", "-----") if kind == "credential" else label[2]
        text += marked[copied : label.start()]
        spans.append({"start": len(text), "end": len(text) + len(value), "kind": SCORED_AS.get(kind, kind)})
        text += value
        copied = label.end()
    return {"text": text + marked[copied:], "spans": spans}
