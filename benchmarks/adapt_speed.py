"""How long adapting takes, and what it costs afterwards: python -m benchmarks.adapt_speed DATA"""

import multiprocessing
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from benchmarks.processes import fewshot, seconds, sentences

ROUNDS = 5
API_ROWS = "API: one text, ms", "API: 1,000 texts, ms", "Refit after an edit, ms"


def time_api(path: Path, probes: list[str]) -> list[list[float]]:
    """Without and with the adaptation, in turns."""
    from engine.api import Classifier, build
    from engine.project.edits import add_examples
    from engine.project.file import read_project

    project = read_project(path)

    def measure(beside: Path | None) -> list[float]:
        rebuild = partial(build, path=beside, caches={})
        predictor = Classifier(rebuild(project))
        edits = [
            add_examples(project, project.intents[0].name, [f"{beside} {probe}"[-60:]]) for probe in probes[:ROUNDS]
        ]
        return [
            1000 * median(seconds(predictor.predict, probe) for probe in probes[:200]),
            1000 * seconds(predictor.predict_many, probes),
            1000 * median(seconds(lambda each: rebuild(each).predict("hello"), edited) for edited in edits),
        ]

    return [measure(None), measure(path)]


def main(data: Path) -> None:
    task = data / "intents" / "adapt" / "clinc150-5shot"
    logs = (task / "unlabeled.txt").read_text("utf-8").splitlines()
    others = list(sentences(data.glob("intents/train/*.jsonl")))[::17]
    many = [f"{text} {number}" for number, text in enumerate(islice(cycle(logs + others), 100_000))]
    probes = list(sentences([task / "test.jsonl"]))[::5][:1000]
    with tempfile.TemporaryDirectory() as folder:
        project, corpus = Path(folder, "bot.toml"), Path(folder, "logs.txt")
        fewshot("import", data / "intents" / "test" / "clinc150-10shot" / "train.jsonl", "--into", project)
        fewshot("predict", project, "hello")
        plain = min(fewshot("predict", project, "hello") for _ in range(ROUNDS))
        print("| On 150 intents and 1,500 examples | Seconds | Peak MB |\n|---|--:|--:|")
        for command, lines in (("adapt", many), ("adapt", logs[:3000]), ("discover", logs[:3000])):
            corpus.write_text("\n".join(lines), "utf-8")
            cost = fewshot(command, project, corpus)
            print(
                f"| `fewshot {command}`, {len(lines):,} lines | {cost.seconds:.1f} | {cost.megabytes:.0f} |", flush=True
            )
        adapted = min(fewshot("predict", project, "hello") for _ in range(ROUNDS))
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            without, within = pool.submit(time_api, project, probes).result()
    print("\n| Afterwards | Not adapted | Adapted | Ratio |\n|---|--:|--:|--:|")
    names = "`fewshot predict`, s", "Its peak MB", *API_ROWS
    for name, old, new in zip(names, (*plain, *without), (*adapted, *within), strict=True):
        print(f"| {name} | {old:.{2 if old < 10 else 0}f} | {new:.{2 if old < 10 else 0}f} | {new / old:.2f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
