"""Phrase templates, and drawing text from them.

A file under phrases/ has `[section]` headings and one template a line. `(a|b)` is a choice and `{name}` a draw from
that section or, where no section has the name, a slot for the caller to fill. `\\n` is a line break, and a backslash
makes any other character literal. ` => ` divides a template from what it calls for. A section `name` holds commands,
which can be chained and made polite, and `name.whole` holds sentences that stand alone.
"""

import random
import re
from dataclasses import dataclass
from pathlib import Path

PHRASES = Path(__file__).parent / "phrases"
ARROW = " => "
SLOT = re.compile(r"\{([a-z0-9-]+)\}")
CHOICE = re.compile(r"(?<!\\)\(((?:\\.|[^()\\])*)\)")
BAR = re.compile(r"(?<!\\)\|")


@dataclass(frozen=True)
class Phrasebook:
    """The templates of one language."""

    language: str
    sections: dict[str, list[str]]

    @classmethod
    def load(cls, language: str) -> "Phrasebook":
        sections: dict[str, list[str]] = {}
        for file in [PHRASES / "common.txt", *sorted((PHRASES / language).glob("*.txt"))]:
            for line in file.read_text(encoding="utf-8").splitlines():
                if heading := re.fullmatch(r"\[(.+)\]", line):
                    templates = sections.setdefault(heading[1], [])
                elif line:
                    templates.append(line)
        return cls(language, sections)

    def draw(self, section: str, rng: random.Random) -> str:
        """A text from `section`, with its slots still open."""
        return self.expand(rng.choice(self.sections[section]), rng)

    def expand(self, template: str, rng: random.Random) -> str:
        choices = 1
        while choices:
            template, choices = CHOICE.subn(lambda choice: rng.choice(BAR.split(choice[1])), template)
        text = re.sub(r"\\(.)", lambda escape: "\n" if escape[1] == "n" else escape[1], template)
        return SLOT.sub(lambda slot: self.draw(slot[1], rng) if slot[1] in self.sections else slot[0], text)


def fill(text: str, values: dict[str, str]) -> str:
    """`text` with those of its slots filled that have a value."""
    return SLOT.sub(lambda slot: values.get(slot[1], slot[0]), text)


def garble(text: str, stranger: str, rng: random.Random) -> str:
    """`text` with one word lost or swapped for `stranger`, so that no request is known by a single word."""
    if particles := list(re.finditer(r"(?<=})[をにはの](?![ぁ-ん{])", text)):
        lost, swap = rng.choice(particles), "、"
    elif len(words := list(re.finditer(r"(?<![{\w'-])[A-Za-z]+(?![\w'-])", text))) > 3:
        lost, swap = rng.choice(words), rng.choice([stranger, ""])
    else:
        return text
    return (text[: lost.start()] + swap + text[lost.end() :]).strip()


def mistype(text: str, rng: random.Random) -> str:
    """`text` with one slip of the fingers, outside its slots."""
    words = list(re.finditer(r"(?<![{\w-])[A-Za-z]{4,}|[ぁ-ん]{4,}", text))
    if not words:
        return text
    word = rng.choice(words[:3])
    at = rng.randrange(word.start() + 1, word.end() - 1)
    one, two = text[at], text[at + 1]
    return text[:at] + rng.choice([two + one, two + one, two, one + one + two]) + text[at + 2 :]
