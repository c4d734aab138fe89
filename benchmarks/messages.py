"""What becomes of whole messages: requests inside letters, pairs of requests, refusals, and reported kinds of fault."""

import argparse
import json
import random
import re
import tomllib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean

from benchmarks.suite import header, mean_line
from engine.classifier.fit import fit
from engine.classifier.prediction import Prediction
from engine.classifier.reading.refusals import NEGATION, find_negation
from engine.models.cache import encode_cached
from engine.models.lookup import find_model
from engine.models.model import Model
from engine.project.project import DEFAULT_MODEL, Project, Row
from engine.training.bots import sample_bots
from engine.training.tasks import Split, read_splits, rows_of

PROBES = Path(__file__).with_name("probes")
REFUSING = {
    r"i (?:want|need|would like) ((?:to|an?) [\w ]+)\.?": "I don't want ",
    r"(?:please|pls|can you|could you) (\w+ (?:my|the|me|a) [\w ]+)[.?]?": "do not ",
}
Pair = tuple[str, set[str]]
Predict = Callable[[Sequence[str]], list[Prediction]]


def predicting(examples: list[Row], model: Model) -> Predict:
    predictor = fit(Project.from_rows(examples), model)
    return lambda texts: predictor.verdicts(predictor.read(texts, partial(encode_cached, model)))


def answer(prediction: Prediction) -> str | None:
    return prediction.intent if prediction.verdict == "answer" else None


def _share(values: list[bool]) -> float | None:
    return fmean(values) if values else None


def whole_messages(predict: Predict, bare: list[Row], letters: list[Row], pairs: list[Pair]) -> dict[str, float | None]:
    figures: dict[str, float | None] = {}
    for name, rows in (("Bare", bare), ("Letter", letters)):
        judged = list(zip(predict([row.text for row in rows]), [row.label for row in rows], strict=True))
        figures[f"{name}: right"] = _share([answer(got) == label for got, label in judged if label])
        figures[f"{name}: OOD answered"] = _share([answer(got) is not None for got, label in judged if not label])
    found = ({request.intent for request in got.requests} for got in predict([text for text, _ in pairs]))
    figures["Pairs: exact set"] = _share([got == labels for got, (_, labels) in zip(found, pairs, strict=True)])
    figures["Singles split"] = _share(
        [len(got.requests) > 1 for got in predict([text for text, label in bare if label])]
    )
    return figures


def _jsonl(path: Path) -> list[dict[str, str]]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def _rows(path: Path) -> list[Row]:
    """With their line breaks, which an import would tidy away."""
    return [Row(row["text"], row["label"]) for row in _jsonl(path)]


def recorded(folder: Path, model: Model) -> dict[str, float | None]:
    pairs = [(row["text"], set(row["labels"])) for row in _jsonl(folder / "pairs.jsonl")]
    train, bare, letters = (_rows(folder / f"{name}.jsonl") for name in ("train", "bare", "letters"))
    return whole_messages(predicting(train, model), bare, letters, pairs)


def wrapped(split: Split, model: Model, count: int = 100) -> dict[str, float | None]:
    """A task's own rows, in the wrappers of `probes`."""
    parts, rng = tomllib.loads((PROBES / "wrappers.toml").read_text("utf-8")), random.Random(0)
    bare, known = rng.sample(split.test, min(count, len(split.test))), [row for row in split.test if row.label]

    def letter(text: str) -> str:
        body = rng.sample(parts["asides"], rng.randint(2, 6))
        body.insert(rng.randint(0, len(body)), text[:1].upper() + text[1:] + "." * text[-1:].isalnum())
        thread = rng.choice(parts["threads"]).format(rng.choice(known).text)
        return "\n\n".join(
            filter(None, [rng.choice(parts["openings"]), " ".join(body), rng.choice(parts["endings"]), thread])
        )

    drawn = (rng.sample(known, 2) for _ in range(count))
    joints = (" and ", ". ", ", plus ", ". Oh and ", "\n", "; ", ", and then ")
    pairs = [
        (first.text.rstrip(".") + rng.choice(joints) + second.text, {str(first.label), str(second.label)})
        for first, second in drawn
        if first.label != second.label
    ]
    return whole_messages(
        predicting(split.train, model), bare, [Row(letter(text), label) for text, label in bare], pairs
    )


def own_probes(kind: str) -> Iterator[Split]:
    for name, bot in tomllib.loads((PROBES / f"{kind}.toml").read_text("utf-8")).items():
        unanswered = [Row(text, None) for text in bot.get("refusals", bot.get("unanswered", []))]
        yield Split(name, rows_of(bot["examples"]), rows_of(bot["requests"]) + unanswered)


def negations(bot: Split) -> Split:
    """A bot's queries that say what its user doesn't want, and refusals that are made of some of its other queries."""
    queries = [row for row in bot.test if row.label]
    requests = [row for row in queries if (found := find_negation(row.text)) and found.kind == "refusal"]
    plain = [text for text, _ in queries if not NEGATION.search(text)]
    refusals = [
        Row(refusing + asked[1], None)
        for pattern, refusing in REFUSING.items()
        for text in plain
        if (asked := re.fullmatch(pattern, text, re.IGNORECASE))
    ]
    return Split(bot.name, bot.train, requests + refusals)


def show_probes(title: str, splits: Sequence[Split], model: Model, listed: bool) -> None:
    judged = [
        (got, row.label)
        for split in splits
        for got, row in zip(predicting(split.train, model)([row.text for row in split.test]), split.test, strict=True)
    ]
    requests, others = [each for each in judged if each[1]], [got for got, label in judged if not label]
    right = sum(answer(got) == label for got, label in requests)
    served = right + sum(label in got.options for got, label in requests)
    wrong = sum(answer(got) not in (None, label) for got, label in judged)
    print(f"\n{title}: {wrong} wrong answers of {len(judged)}. Of {len(requests)} requests, {right} answered right and")
    print(f"{served} served. Of {len(others)} that ask for nothing, {sum(map(bool, map(answer, others)))} answered.")
    for got, label in judged if listed else ():
        if answer(got) != label:
            print(f"  {got.verdict} {got.best} {got.score:.2f}, expected {label}: {got.text}")


def show_table(results: dict[str, dict[str, float | None]]) -> None:
    print("\n" + header("Task", next(iter(results.values()))))
    for name, result in results.items():
        print(mean_line(name, [result]))
    print(mean_line("**Mean**", list(results.values())))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.messages", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds messages and intents")
    parser.add_argument("split", choices=["valid", "test"], help="valid chooses settings, and test only reports")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    options = parser.parse_args()
    model, messages = find_model(options.model), options.data / "messages"
    show_table({task.name: recorded(task, model) for task in sorted((messages / options.split).iterdir())})
    if options.split == "valid":
        show_table({split.name: wrapped(split, model) for split in read_splits(options.data / "intents" / "valid")})
        for kind in ("refusals", "cases"):
            show_probes(kind, list(own_probes(kind)), model, listed=True)
        bots = [*sample_bots("calibration"), *sample_bots("training")]
        show_probes("sample bots", [split for split in map(negations, bots) if split.test], model, listed=False)
    else:
        for kind, folders in (("refusals", [messages / "refusals"]), ("cases", sorted((messages / "cases").iterdir()))):
            splits = [Split(each.name, _rows(each / "train.jsonl"), _rows(each / "test.jsonl")) for each in folders]
            show_probes(kind, splits, model, listed=False)


if __name__ == "__main__":
    main()
