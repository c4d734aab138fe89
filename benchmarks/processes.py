"""Timing calls and `fewshot` processes. A child's peak memory starts from its parent's, so callers stay small."""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

FEWSHOT = [sys.executable, "-m", "fewshot_tui.cli"]
MAIL_WORDS = 300


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def fewshot(*arguments: object) -> Cost:
    return run([*FEWSHOT, *map(str, arguments)])


def run(command: list[str], **variables: str) -> Cost:
    variables["PYTHONDONTWRITEBYTECODE"] = ""  # an installed package has its bytecode
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | variables) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status):
        raise SystemExit(f"failed: {command}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def sentences(files: Iterable[Path]) -> Iterator[str]:
    for path in sorted(files):
        with path.open("rb") as lines:
            yield from (" ".join(json.loads(line)["text"].split()) for line in lines)


def mails(data: Path) -> Iterator[str]:
    """Real messages to newsgroups, cut to one length. Quoted lines are taken out, as the product would skip them."""
    with (data / "general/valid/newsgroups/test.jsonl").open("rb") as lines:
        for line in lines:
            own = re.sub(r"(?m)^(?:\s*\w{0,3}[>:|#].*|.*(?:writes|wrote):\s*)$\n?", "", json.loads(line)["text"])
            if start := re.match(rf"(?:\s*+\S++){{{MAIL_WORDS}}}", own):
                yield start[0].strip()
