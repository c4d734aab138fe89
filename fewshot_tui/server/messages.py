"""The bodies of requests and replies, as OpenAPI describes them."""

from typing import Literal

from pydantic import BaseModel, Field

from engine.classifier.verdict import Verdict

MAX_BODY_BYTES = 1_000_000
MAX_TEXTS = 1_000


class OneText(BaseModel):
    text: str


class ManyTexts(BaseModel):
    texts: list[str] = Field(max_length=MAX_TEXTS, fail_fast=True)


class RankedIntent(BaseModel):
    intent: str
    score: float


class Request(BaseModel):
    intent: str
    score: float
    text: str = Field(description="The passage that makes the request.")


class Correction(BaseModel):
    typed: str
    read: str


class Decided(BaseModel):
    verdict: Verdict = Field(description="Act on the intent, offer the options, or treat the text as out of domain.")
    options: list[str] = Field(description="For `ask`, one to three intents, best first. Otherwise empty.")
    requests: list[Request] = Field(description="Each request found in the text, in order.")


class PredictionBody(Decided):
    text: str
    intent: str | None = Field(description="The top intent if its score reaches the threshold, else null.")
    best: str | None = Field(description="The top intent, even when the text is rejected.")
    score: float = Field(description="From 0 to 1: the number that is compared with the threshold.")
    threshold: float = Field(description="The top intent's own, or else the project's.")
    ranking: list[RankedIntent]
    passage: str = Field("", description="The part of the text that decided, if that is not all of it.")
    corrections: list[Correction] = Field([], description="The typos that were corrected.")
    refused: list[str] = Field([], description="The intents that the text says no to.")
    may_refuse: str = Field("", description="An intent that the text may be saying no to.")
    notes: list[str] = Field([], description="Why the score may mislead, as when the model cannot read the script.")


class PredictionsBody(BaseModel):
    predictions: list[PredictionBody]


class Health(BaseModel):
    status: Literal["ok", "stale"] = Field(description="Stale: the project is broken, and its last good version runs.")
    model: str
    intents: int
    threshold: float
