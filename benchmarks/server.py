"""`fewshot serve` under 16 clients on loopback, which share its cores: python -m benchmarks.server DATA"""

import argparse
import asyncio
import json
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from statistics import quantiles

from benchmarks.processes import FEWSHOT, fewshot, sentences
from engine.project.project import DEFAULT_MODEL

HOST = "127.0.0.1"


async def client(port: int, texts: Iterator[str], until: float, latencies: list[float]) -> int:
    """One connection, a request at a time, by hand: an HTTP library would cost more than the server. Counts errors."""
    reader, writer = await asyncio.open_connection(HOST, port)
    errors = 0
    while (start := time.perf_counter()) < until:
        body = json.dumps({"text": (text := next(texts))})
        writer.write(f"POST /predict HTTP/1.1\r\nHost: {HOST}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
        head = (await reader.readuntil(b"\r\n\r\n")).lower()
        reply = await reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))
        errors += not head.startswith(b"http/1.1 200") or json.loads(reply)["text"] != text
        latencies.append(time.perf_counter() - start)
    writer.close()
    return errors


async def load(port: int, texts: Iterator[str], clients: int, seconds: float) -> str:
    latencies: list[float] = []
    start = time.perf_counter()
    errors = sum(await asyncio.gather(*(client(port, texts, start + seconds, latencies) for _ in range(clients))))
    rate, cuts = len(latencies) / (time.perf_counter() - start), quantiles(latencies, n=100)
    return f"{clients} | {seconds:.0f} | {rate:,.0f} | {errors} | {cuts[49] * 1e3:.1f} | {cuts[98] * 1e3:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    task = options.data / "intents/test/clinc150-10shot"
    texts = cycle(sentences([task / "test.jsonl"]))
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder, "bot.toml")
        fewshot("import", task / "train.jsonl", "--into", project, "--model", options.model)
        command = [*FEWSHOT, "serve", str(project), "--port", "0"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                assert server.stderr
                port = int(re.findall(r":(\d+) ", server.stderr.readline())[0])
                print("| Model, 150 intents | Clients | Seconds | Requests a second | Errors | Median ms | 99th, ms |")
                print(f"|---|{'--:|' * 6}")
                for clients, seconds in ((1, options.seconds / 10), (16, options.seconds)):
                    print(f"| {options.model} | {asyncio.run(load(port, texts, clients, seconds))} |", flush=True)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
