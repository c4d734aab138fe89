"""What `fewshot adapt --new-domain` gains: python -m benchmarks.new_domain DATA [valid]

Each of the four review domains is the source for the other three. A target's training texts, without their labels,
are its corpus. The first run encodes every text, and later ones find the vectors in the cache.
"""

import random
import sys
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import permutations
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks import adaptation
from benchmarks.adaptation import cached_corpus
from engine.api import build
from engine.classifier.fit import example_vectors
from engine.classifier.predictor import Predictor
from engine.corpus.adapt.class_shares import class_means
from engine.corpus.adapt.new_domain import centring
from engine.corpus.adapt.pipeline import adapt
from engine.evaluation.labelled import judge
from engine.evaluation.metrics import Outcomes
from engine.formats.reading import read_rows
from engine.models.cache import encode_cached
from engine.project.project import Project, Row, grouped

NEGATIVE, POSITIVE = "negative", "positive"
SCENARIOS: dict[str, tuple[int, dict[str, int]]] = {
    "50 a class": (50, {}),
    "1:5 source": (10, {}),
    "1:4 target": (50, {NEGATIVE: 4}),
    "4:1 target": (50, {POSITIVE: 4}),
    "1:9 target": (50, {NEGATIVE: 9}),
    "9:1 target": (50, {POSITIVE: 9}),
}
"""The negative examples, beside 50 positive ones; and one in how many of a label's texts the target keeps."""
MOST_TURNS = 6
UNRELATED = "intents/{}/*/test.jsonl", "general/{}/*/test.jsonl"
UNRELATED_A_TASK = 40
OF_PRODUCTS = "cr", "counterfactual", "sst5"
"""General tasks that are reviews too, and so not unrelated."""


def labelled(file: Path, one_in: Mapping[str, int]) -> list[Row]:
    texts = grouped([row for row in read_rows(file) if row.label])
    return [Row(text, label) for label in texts for text in texts[label][:: one_in.get(label or "", 1)]]


def unrelated(data: Path, pattern: str) -> list[Row]:
    files = [file for file in sorted(data.glob(pattern)) if file.parent.name not in OF_PRODUCTS]
    return [Row(text, None) for file in files for text, _ in random.Random(0).sample(read_rows(file), UNRELATED_A_TASK)]


def measure(
    source: Path, target: Path, negative: int, one_in: Mapping[str, int], others: list[list[Row]]
) -> dict[str, list[float]]:
    """Each figure before, and then after."""
    draw, texts = random.Random(f"{source.name} {target.name}"), grouped(labelled(source / "train.jsonl", {}))
    examples = [
        Row(text, label)
        for label in texts
        for text in draw.sample(texts[label], 50)[: negative if label == NEGATIVE else 50]
    ]
    project, test = Project.from_rows(examples), labelled(target / "test.jsonl", one_in)
    before = build(project)
    corpus = cached_corpus([row.text for row in labelled(target / "train.jsonl", one_in)], before)
    made = adapt(project, before, corpus, new_domain=True).adaptation
    assert made, "the guard kept nothing"
    labels = made.self_train(project, before, made.line_scores(before)).labels.argmax(axis=1)
    shares = (np.bincount(labels, minlength=2) / len(labels)).astype(np.float32)
    centred = centring(class_means(*example_vectors(project, before.model)), shares, made.lines.vectors)
    after, dba, plain_shift, no_torch = (
        replace(made, mapping=mapping, pseudo_label_weight=weight).apply(project, before)
        for mapping, weight in (
            (made.mapping, made.pseudo_label_weight),
            (made.mapping, 0.0),
            (centred, 0.0),
            (centred, made.pseudo_label_weight),
        )
    )

    def outcomes(rows: list[Row], *predictors: Predictor) -> list[Outcomes]:
        reading = before.read([row.text for row in rows], partial(encode_cached, before.model))
        return [
            Outcomes.from_scores([row.label for row in rows], each.intents, each.score(reading)) for each in predictors
        ]

    start, end, *stages = outcomes(test, before, after, dba, plain_shift, no_torch)
    names = "Accuracy", "DBA alone", "Centring alone", "Centring and pseudo-labels"
    figures = {name: [start.accuracy, each.accuracy] for name, each in zip(names, (end, *stages), strict=True)}
    figures["No intent"] = [each.frr(before.rule) for each in (start, end)]
    rare = next(iter(one_in), NEGATIVE)
    figures["Rare class's F1"] = [one.f1 for each in (start, end) for one in each.per_intent() if one.intent == rare]
    on_source = outcomes(labelled(source / "test.jsonl", {}), before, after)
    figures["Accuracy on the source"] = [each.accuracy for each in on_source]
    for name, rows in zip(("Bot requests answered", "Other texts answered"), others, strict=True):
        figures[name] = [each.verdict_shares(before.rule).ood_answered for each in outcomes(rows, before, after)]
    return {name: [100 * (value or 0.0) for value in pair] for name, pair in figures.items()}


def many_labels(folder: Path, one_in: int) -> Iterator[list[float]]:
    """Accuracy before and after, with all labels but one thinned. The test rows, unlabelled, are the corpus."""
    for task in sorted(folder.iterdir()):
        project = Project.from_rows(read_rows(task / "train.jsonl"))
        before = build(project)
        for common in before.intents[: 1 if one_in == 1 else MOST_TURNS] if len(before.intents) > 2 else ():
            rows = labelled(task / "test.jsonl", {label: one_in for label in before.intents if label != common})
            made = adapt(project, before, cached_corpus([row.text for row in rows], before), new_domain=True).adaptation
            after = made.apply(project, before) if made else before
            yield [100 * (judge(each, rows).accuracy or 0.0) for each in (before, after)]


def main(data: Path, part: str = "test") -> None:
    domains = sorted((data / "reviews" / ("valid" if part == "valid" else "transfer")).iterdir())
    others = [unrelated(data, pattern.format(part)) for pattern in UNRELATED]
    for title, scenario in SCENARIOS.items():
        print(f"| {title} | Before | After | Errors removed |\n|---|--:|--:|--:|")
        runs = []
        for source, target in permutations(domains, 2):
            runs.append(measure(source, target, *scenario, others))
            show(f"{source.name} → {target.name}", *runs[-1]["Accuracy"], accuracy=True)
        for number, name in enumerate(runs[0]):
            show(f"**{name}**", *(fmean(run[name][side] for run in runs) for side in (0, 1)), accuracy=number < 4)
        show(
            "**Worst pair**", *min((run["Accuracy"] for run in runs), key=lambda both: both[1] - both[0]), accuracy=True
        )
        print()
    print("| Three or more labels | Before | After | Errors removed |\n|---|--:|--:|--:|")
    for one_in in (1, 4, 9):
        pairs = list(many_labels(data / "general" / part, one_in))
        show(f"One label leads by {one_in}", *map(fmean, zip(*pairs, strict=True)), accuracy=True)
        show(f"The worst of those {len(pairs)}", *min(pairs, key=lambda both: both[1] - both[0]), accuracy=True)
    print()
    print(f"| From a builder's examples to real users | {' | '.join(adaptation.COLUMNS)} |\n|---|--:|--:|--:|--:|")
    for examples in sorted(data.glob("intents/adapt/hint3-*/train.jsonl")) if part == "test" else ():
        print(f"| {examples.parent.name} | {adaptation.cells(adaptation.measure(examples, new_domain=True)[0])} |")


def show(name: str, *both: float, accuracy: bool) -> None:
    old, new = both
    removed = f"{(new - old) / (100 - old):.0%}" if accuracy else ""
    print(f"| {name} | {old:.1f} | {new:.1f} | {removed} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
