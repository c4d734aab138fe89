"""A fitted classifier: from texts to scores and predictions."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice, pairwise
from math import ceil

import numpy as np

from engine.classifier.adapted import CorpusScorer
from engine.classifier.head.calibration import Calibration
from engine.classifier.head.head import Head
from engine.classifier.language import is_foreign, language_note
from engine.classifier.message import Message, judge_message
from engine.classifier.prediction import Correction, Prediction, Request
from engine.classifier.reading.reader import MOST_CHARACTERS, Encode, Reader, Reading
from engine.classifier.rules import Rules
from engine.classifier.verdict import AUTO_THRESHOLD, DecisionRule, top_intents
from engine.models.model import Model
from engine.threads import cores, in_threads
from engine.vectors import Floats, Vectors, log_odds, sigmoid

RANKED = 10
LEAST_KEPT = 1e-3
"""What is left of the score of a text that the model cannot read at all: enough to keep the ranking."""
CHARACTERS_TOGETHER, SCORED_TOGETHER = 20_000, 256
SURE = 0.8
"""A text that scores this high was understood, and its language is not looked into."""


def _chunks(texts: Iterable[str]) -> list[list[str]]:
    """The distinct texts, in an even number of equal loads. Like lengths go together, to fill the encoder's batches."""
    by_length = sorted(dict.fromkeys(texts), key=len, reverse=True)
    ends = list(accumulate(min(len(text), MOST_CHARACTERS) + 10 for text in by_length))
    if not ends or ends[-1] < CHARACTERS_TOGETHER:
        return [by_length] if ends else []
    count = 2 * ceil(ends[-1] / (2 * CHARACTERS_TOGETHER))
    edges = sorted({0, *(bisect_right(ends, ends[-1] * part // count) for part in range(1, count + 1))})
    return [by_length[start:end] for start, end in pairwise(edges)]


@dataclass(frozen=True)
class Predictor:
    model: Model
    intents: tuple[str, ...]
    head: Head | None
    """None in a project with no intents."""
    calibration: Calibration
    reader: Reader
    rules: Rules
    settings: DecisionRule
    """The project's decision rule, but for `threshold`, which an adaptation or the app may have moved."""
    threshold: float = AUTO_THRESHOLD
    auto_threshold: float = AUTO_THRESHOLD
    adapted: CorpusScorer | None = None

    @property
    def rule(self) -> DecisionRule:
        return self.settings.at(self.threshold)

    @property
    def taught(self) -> dict[str, int]:
        return self.rules.taught

    def predict(self, text: str) -> Prediction:
        return self.verdicts(self.read([text]))[0]

    def predict_many(self, texts: Iterable[str]) -> list[Prediction]:
        """Two chunks are under way at a time, so that the Python of one runs beside the arithmetic of the other."""
        listed = list(texts)
        done = in_threads(lambda chunk: self.verdicts(self.read(chunk)), _chunks(listed), min(2, cores()))
        predictions = {prediction.text: prediction for chunk in done for prediction in chunk}
        return [predictions[text] for text in listed]

    def read(self, texts: Sequence[str], encode: Encode | None = None) -> Reading:
        return self.reader.read(texts, encode or self.model.encode)

    def score(self, reading: Reading) -> Floats:
        """(texts, intents), from 0 to 1. A message's scores are those of the passage that decides it."""
        return self._judge(reading)[0]

    def verdicts(self, reading: Reading) -> list[Prediction]:
        (scores, messages), rule = self._judge(reading), self.rule
        return [
            self._prediction(reading, row, top, rule, messages.get(row))
            for row, top in enumerate(top_intents(self.intents, scores, RANKED))
        ]

    def _judge(self, reading: Reading) -> tuple[Floats, dict[int, Message]]:
        scores, settled = self._score_each(reading.texts, reading.spelled, reading.vectors)
        parted = {row: parts for row, parts in enumerate(reading.parts) if parts and row not in settled}
        messages: dict[int, Message] = {}
        rows = iter(parted.items() if self.intents else ())
        while batch := dict(islice(rows, SCORED_TOGETHER)):
            spelled = [text for parts in batch.values() for text in parts.spelled]
            further = self._score_each(spelled, spelled, np.concatenate([parts.vectors for parts in batch.values()]))[0]
            edges = np.cumsum([len(parts.spelled) for parts in batch.values()])[:-1]
            for (row, parts), own in zip(batch.items(), np.split(further, edges), strict=True):
                scored = log_odds(np.vstack([scores[row], own]))
                messages[row] = judge_message(parts.outline, scored, self.rules.polarity)
                scores[row] = sigmoid(messages[row].log_odds)
        return scores, messages

    def _score_each(self, texts: Sequence[str], spelled: Sequence[str], vectors: Vectors) -> tuple[Floats, set[int]]:
        """Each text as one passage. The set has the rows that are examples or counter-examples."""
        scores, settled = np.zeros((len(texts), len(self.intents))), set()
        if self.head is None:
            return scores, set()
        for start in range(0, len(scores), SCORED_TOGETHER):
            rows = slice(start, start + SCORED_TOGETHER)
            if self.adapted:
                scores[rows] = self.adapted.score(self.head, self.calibration.scores, spelled[rows], vectors[rows])
            else:
                scores[rows] = self.calibration.scores(self.head.evidence(spelled[rows], vectors[rows]))
        for row, (text, read) in enumerate(zip(texts, spelled, strict=True)):
            if not read:
                scores[row] = 0
            elif self.rules.apply(text[: MOST_CHARACTERS + 1], scores[row]):
                settled.add(row)
            elif not self.model.can_read(read):
                scores[row] *= max(self.model.readable(read), LEAST_KEPT)
        return scores, settled

    def _prediction(
        self,
        reading: Reading,
        row: int,
        top: tuple[list[str], list[float]],
        rule: DecisionRule,
        message: Message | None,
    ) -> Prediction:
        text, mends = reading.texts[row], reading.corrections[row] if reading.corrections else {}
        corrections, notes = (
            tuple(map(Correction, mends, mends.values())) if mends else (),
            self._notes(text, max(top[1], default=0) < SURE),
        )
        if message is None:
            return Prediction(text, top, rule, text, (), corrections, (), notes)
        passage = text[slice(*message.span)]
        requests = tuple(
            Request(self.intents[intent], float(sigmoid(odds)), text[slice(*span)])
            for intent, odds, span in message.requests
        )
        refused = tuple(self.intents[intent] for intent in message.refused)
        passage = text if passage == text.strip() else passage
        doubted = None if message.doubted is None else self.intents[message.doubted]
        return Prediction(text, top, rule, passage, requests, corrections, refused, notes, doubted)

    def _notes(self, text: str, doubtful: bool) -> tuple[str, ...]:
        notes: tuple[str, ...] = ()
        if len(text) > MOST_CHARACTERS:
            notes += (f"Only the start of this text was read: its first {MOST_CHARACTERS:,} characters.",)
        if doubtful and is_foreign(text) and (note := language_note(self.model, [text])):
            notes += (note,)
        elif not self.model.can_read(text):
            notes += (f"The model {self.model.card.name} can't read this script; `fewshot models list` shows others.",)
        return notes
