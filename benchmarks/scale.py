"""Time and memory as a project grows, through the command line and the API: python -m benchmarks.scale DATA

The default model's first encoding of the largest projects takes minutes, so it gets them only with --full.
"""

import argparse
import json
import multiprocessing
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from benchmarks.processes import fewshot, seconds, sentences
from engine.project import edits
from engine.project.limits import MAX_EXAMPLES, MAX_INTENTS
from engine.project.project import DEFAULT_MODEL

EDITS = 3
SIZES = [(150, 1_500), (150, 15_000), (2_000, 100_000), (MAX_INTENTS, MAX_EXAMPLES - EDITS)]
COLUMNS = (
    "Model | Intents | Examples | `import`, s | First `predict`, s | `predict` again, s | Its peak MB"
    " | Refit after an edit, ms | One text, ms | Texts a second"
)


def write_examples(data: Path, intents: int, examples: int, path: Path) -> None:
    """Real sentences, on one topic for each intent, and numbered so that none repeats."""
    texts = islice(cycle(sentences(data.glob("intents/train/*.jsonl"))), examples)
    with path.open("w") as file:
        for number, text in enumerate(texts):
            row = {"text": f"{text} {number}", "label": f"topic {number * intents // examples}"}
            file.write(json.dumps(row) + "\n")


def time_api(path: Path, probes: list[str]) -> str:
    from engine.api import Classifier, build
    from engine.project.store import ProjectStore

    store = ProjectStore.open(path)
    rebuild = partial(build, path=path, caches={})
    predictor = Classifier(rebuild(store.project))

    def edit(text: str) -> None:
        store.apply("add", lambda project: edits.add_examples(project, "topic 0", [text]))
        rebuild(store.project).predict(probes[0])

    edited = median(seconds(edit, text) for text in probes[1 : EDITS + 1])
    one = median(seconds(predictor.predict, text) for text in probes[:100])
    rate = len(probes) / seconds(predictor.predict_many, probes)
    return f"{edited * 1e3:,.0f} | {one * 1e3:.1f} | {rate:,.0f}"


def measure(data: Path, model: str, intents: int, examples: int) -> str:
    probes = list(sentences([data / "intents/test/hwu64-5shot/test.jsonl"]))
    with tempfile.TemporaryDirectory() as folder:
        os.environ["FEWSHOT_CACHE_DIR"] = folder
        rows, project = Path(folder, "rows.jsonl"), Path(folder, "bot.toml")
        write_examples(data, intents, examples, rows)
        imported = fewshot("import", rows, "--into", project, "--model", model)
        first, again = (fewshot("predict", project, "where is my parcel") for _ in range(2))
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            api = pool.submit(time_api, project, probes).result()
    commands = f"{imported.seconds:.1f} | {first.seconds:.1f} | {again.seconds:.1f} | {again.megabytes:,.0f}"
    return f"| {model} | {intents:,} | {examples:,} | {commands} | {api} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--models", nargs="+", default=[DEFAULT_MODEL, "intents-en-fast"])
    parser.add_argument("--full", action="store_true")
    options = parser.parse_args()
    print(f"| {COLUMNS} |\n|---|{'--:|' * COLUMNS.count('|')}")
    for model in options.models:
        for intents, examples in SIZES[:2] if model == DEFAULT_MODEL and not options.full else SIZES:
            print(measure(options.data, model, intents, examples), flush=True)


if __name__ == "__main__":
    main()
