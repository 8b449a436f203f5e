"""Measures `snowclaw mask` beside Presidio: leak rates, speed, memory and growth.

Usage: measure.py SNOWCLAW FOLDER [leaks] [speed]

FOLDER holds `score.py`, which defines the rates, and the public sets.
"""

import functools
import importlib
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import sets
from sets import Document

HERE = Path(__file__).parent
QUESTIONS = {"English": "Why can Mina Holt not reach 10.4.0.17?", "Japanese": "佐藤さんの血圧は高いですか？"}


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    status: int


def run(binary: str, arguments: list[str], text: str) -> Cost:
    """One command from start to end, with the processes that it starts."""
    with tempfile.TemporaryFile() as stdin, tempfile.NamedTemporaryFile("r") as report:
        stdin.write(text.encode())
        stdin.seek(0)
        # A child of this process would start with Presidio's memory to its name.
        command = ["/usr/bin/time", "-q", "-f", "%U %S %M", "-o", report.name, binary, *arguments]
        start = time.perf_counter()
        status = subprocess.run(command, stdin=stdin, stdout=subprocess.DEVNULL, check=False).returncode
        wall = time.perf_counter() - start
        user, system, kilobytes = map(float, report.read().split())
    return Cost(wall, user + system, kilobytes / 1000, status)


@functools.cache
def analyzer() -> Any:
    # Its check of mail addresses would otherwise fetch the public suffix list.
    tldextract: Any = importlib.import_module("tldextract")
    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
    engine = importlib.import_module("presidio_analyzer").AnalyzerEngine()
    engine.analyze(text=QUESTIONS["English"], language="en")
    return engine


def presidio(text: str) -> Document:
    """Presidio's findings with its default settings, as `mask --jsonl` would print them."""
    found = analyzer().analyze(text=text, language="en")
    hidden = {at for span in found for at in range(span.start, span.end)}
    spans = [{"start": len(text[: span.start].encode()), "end": len(text[: span.end].encode())} for span in found]
    return {"text": "".join("*" if at in hidden else c for at, c in enumerate(text)), "cleared": True, "spans": spans}


def leaks(binary: str, folder: Path) -> None:
    sys.path.append(str(folder))
    score = importlib.import_module("score")
    for half in ["development", "test"]:
        named = {path.stem: sets.public(path, half) for path in sorted(folder.glob("*.jsonl"))}
        named |= {path.stem: sets.own(path) for path in sorted((HERE / half).glob("*.txt"))}
        for name, documents in named.items():
            print(
                f"{half} {name} ({len(documents)})", json.dumps(score.score(documents, score.mask(binary, documents)))
            )
            if half == "test" and not name.startswith("ja"):
                print("    Presidio", json.dumps(score.score(documents, [presidio(d["text"]) for d in documents])))


def log(size: int) -> str:
    """An access log, an application's and sshd's, mixed, with a new address on most lines."""
    rng = random.Random(1)
    users = ["".join(rng.choices("bdgklmnrst", k=2)) + rng.choice(["olt", "unn", "ato", "eyes"]) for _ in range(400)]
    lines, total = [], 0
    while total < size:
        ip = f"{rng.choice([10, 83, 91])}.{rng.randrange(40)}.{rng.randrange(256)}.{rng.randrange(1, 255)}"
        user, clock = rng.choice(users), f"{rng.randrange(24):02}:{rng.randrange(60):02}:{rng.randrange(60):02}"
        access = f'{ip} - - [04/Mar/2025:{clock} +0000] "GET /api/orders/{rng.randrange(9999)} HTTP/1.1" 200 512 "-" "curl/8.5.0"'
        info = (
            f"2025-03-04T{clock}Z INFO worker: job finished in {rng.randrange(900)} ms, queue depth {rng.randrange(50)}"
        )
        error = f"2025-03-04T{clock}Z ERROR mailer: could not deliver to {user}@example.net: connection timed out"
        sshd = (
            f"Mar  4 {clock} web-03 sshd[{rng.randrange(9999)}]: Failed password for {user} from {ip} port 52144 ssh2"
        )
        lines.append(rng.choice([access, access, info, error, sshd]) + "\n")
        total += len(lines[-1])
    return "".join(lines)


def kilobytes_per_second(work: Callable[[str], object], texts: list[str]) -> float:
    start = time.process_time()
    for text in texts:
        work(text)
    return sum(len(text.encode()) for text in texts) / 1000 / (time.process_time() - start)


def speed(binary: str, folder: Path) -> None:
    def latency(label: str) -> None:
        for language, question in QUESTIONS.items():
            costs = [run(binary, ["mask"], question) for _ in range(11)]
            wall, cpu, megabytes, _ = (statistics.median(column) for column in zip(*costs))
            print(f"{language} question{label}: {wall * 1000:.0f} ms, {cpu * 1000:.0f} ms of CPU, {megabytes:.0f} MB")

    latency("")
    for megabytes in [1, 5, 20, 26]:
        cost = run(binary, ["mask"], log(megabytes * 10**6))
        print(f"log of {megabytes} MB: status {cost.status}, {cost.cpu:.2f} s of CPU, {cost.megabytes:.0f} MB")
    analyzer()
    print(f"    Presidio: {kilobytes_per_second(presidio, [log(10_000)] * 3):.1f} KB per CPU-second")

    for name in ["presidio_synth", "ja_wikipedia"]:
        texts = [document["text"] for document in sets.public(folder / f"{name}.jsonl", "test")]
        cost = run(binary, ["mask", "--jsonl"], "".join(json.dumps({"text": text}) + "\n" for text in texts * 10))
        print(f"{name}: {len(''.join(texts).encode()) / 100 / cost.cpu:.0f} KB per CPU-second")
        if name == "presidio_synth":
            print(f"    Presidio: {kilobytes_per_second(presidio, texts):.1f} KB per CPU-second")

    rng = random.Random(2)
    words = ["".join(rng.choice("bdgklmnrst") + rng.choice("aeiou") for _ in range(4)).title() for _ in range(200_000)]
    run(binary, ["dict", "import", "-"], "\n".join(map(" ".join, zip(words[::2], words[1::2]))))
    latency(" with 100,000 entries")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["SNOWCLAW_HOME"] = home
        run(sys.argv[1], ["mask"], QUESTIONS["Japanese"])
        for part in [leaks, speed]:
            if part.__name__ in sys.argv[3:] or not sys.argv[3:]:
                part(sys.argv[1], Path(sys.argv[2]))
