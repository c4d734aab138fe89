"""Accuracy as intents get more examples, on the same held-out texts: python -m benchmarks.more_examples DATA

Only meta-training tasks have enough rows for 100 examples an intent, and the bundled models have seen those rows.
So two tasks that no model has seen follow, with their train and test rows pooled, as far as those reach.
"""

import argparse
import random
from pathlib import Path

from engine.api import build
from engine.formats.reading import read_rows
from engine.project.project import DEFAULT_MODEL, Project, Row

HELD_OUT = 10
FEW = 10


def accuracies(rows: list[Row], many: int, model: str) -> str:
    intents = [intent for intent in Project.from_rows(rows).intents if len(intent.examples) >= many + HELD_OUT]
    drawn = {intent.name: random.Random(0).sample(intent.examples, many + HELD_OUT) for intent in intents}
    held_out = [Row(text, name) for name, texts in drawn.items() for text in texts[many:]]
    cells = [str(len(intents))]
    for count in (FEW, many):
        project = Project.from_rows([Row(text, name) for name, texts in drawn.items() for text in texts[:count]], model)
        predictions = build(project).predict_many([row.text for row in held_out])
        right = sum(prediction.best == row.label for prediction, row in zip(predictions, held_out, strict=True))
        cells += [str(count), f"{right / len(held_out):.1%}"]
    return " | ".join(cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    options = parser.parse_args()
    print("| Data | Intents | Examples each | Accuracy | Examples each | Accuracy |\n|---|--:|--:|--:|--:|--:|")
    pooled = [
        Row(text, f"{path.stem} {label}")
        for path in sorted(options.data.glob("intents/train/*.jsonl"))
        for text, label in read_rows(path)
        if label
    ]
    print(f"| Meta-training tasks, pooled | {accuracies(pooled, 100, options.model)} |", flush=True)
    for name, task, many in (("CLINC150", "clinc150-10shot", 30), ("BANKING77", "banking77-10shot", 40)):
        files = sorted(options.data.glob(f"intents/test/{task}/*.jsonl"))
        rows = [row for path in files for row in read_rows(path)]
        print(f"| {name} | {accuracies(rows, many, options.model)} |", flush=True)


if __name__ == "__main__":
    main()
