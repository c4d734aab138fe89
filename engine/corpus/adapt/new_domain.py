"""The stages that carry a classifier to a new domain with the same labels.

A boundary says which texts are of that domain. A mapping moves their vectors among the examples': DBA trains it, and
without torch the two domains are centred on each other. Self-training then fits the labels to the domain itself.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.classifier.adapted import DomainBoundary, ResidualLayer
from engine.classifier.fit import example_vectors
from engine.classifier.head.algebra import inverse_factor
from engine.classifier.predictor import Predictor
from engine.corpus.adapt.adaptation import PSEUDO_LABELS, Adaptation
from engine.corpus.adapt.class_shares import class_means
from engine.corpus.adapt.guard import Search
from engine.progress import Progress
from engine.project.project import Project
from engine.text import quoted
from engine.vectors import Indices, Vectors, unit

BOUNDARY, DBA, CENTRING = "Boundary", "DBA", "Centring"
NAMES = BOUNDARY, DBA, PSEUDO_LABELS
NEEDS_TORCH = (
    'it needs the train extra (pip install ".[train]"), and would learn the mapping, '
    "with its distance and class weights, in place of the plain shift"
)
BOUNDARY_RIDGE = 1.0
LINES_OUTSIDE, BACKGROUND_INSIDE = 0.015, 0.02
"""The boundary leaves out the first share of the lines, or more if it would take in over the second of other text."""
FEWEST_A_CLASS = 3
"""A class with fewer lines than this is taken to be absent from the new domain."""
PICTURED = 150


class Alignment(NamedTuple):
    """The two domains at one step, as points: across is the direction between them, and up that between the labels."""

    examples: Vectors
    lines: Vectors
    distance: float
    """Between the domains' means, with every class weighted alike."""


OnAlignment = Callable[[Alignment], object]


def domain_boundary(lines: Vectors, background: Vectors) -> DomainBoundary:
    """Ridge regression of the lines against texts on all subjects, cut by their leave-one-out values."""
    rows = np.concatenate([lines, background])
    targets = (np.arange(len(rows)) < len(lines)).astype(np.float32)
    factor = inverse_factor(rows.T @ rows + BOUNDARY_RIDGE * np.eye(rows.shape[1], dtype=np.float32))
    weights = factor.T @ (factor @ (rows.T @ targets))
    leverage = np.square(rows @ factor.T).sum(axis=1)
    own, other = np.split((rows @ weights - leverage * targets) / (1 - leverage), [len(lines)])
    threshold = max(np.quantile(own, LINES_OUTSIDE), np.quantile(other, 1 - BACKGROUND_INSIDE))
    return DomainBoundary(weights, float(threshold))


def centring(example_means: Vectors, shares: Vectors, lines: Vectors) -> ResidualLayer:
    """Shifts the lines' mean to where the examples' would be, if their classes had these shares."""
    return ResidualLayer(lines[:0].T, lines[:0], (shares @ example_means - lines.mean(axis=0)).astype(np.float32))


class _Domains:
    """The examples, and the lines with a first guess at their labels."""

    def __init__(self, start: Adaptation, project: Project, predictor: Predictor) -> None:
        count, self.lines = len(predictor.intents), start.lines.vectors
        self.examples, self.example_labels = example_vectors(project, predictor.model)
        self.class_means = class_means(self.examples, self.example_labels)
        labels = start.self_train(project, predictor, start.line_scores(predictor)).labels
        self.line_labels: Indices = labels.argmax(axis=1)
        sizes = np.bincount(self.line_labels, minlength=count)
        self.shares = (sizes / sizes.sum()).astype(np.float32)
        self.present = sizes >= min(FEWEST_A_CLASS, sizes.max())
        self._line_weights = self.present[self.line_labels] / sizes[self.line_labels] / self.present.sum()
        self._centre = self.class_means[self.present].mean(axis=0)
        across = unit(self._line_weights @ self.lines - self._centre)
        up = np.linalg.svd(self.class_means - self.class_means.mean(axis=0), full_matrices=False)[2][0]
        self._axes = np.column_stack([across, unit(up - (up @ across) * across)]).astype(np.float32)

    def alignment(self, mapping: ResidualLayer | None) -> Alignment:
        lines = mapping.map(self.lines) if mapping else self.lines
        distance = float(np.linalg.norm(self._line_weights @ lines - self._centre))
        examples, lines = (each[:: len(each) // PICTURED + 1] @ self._axes for each in (self.examples, lines))
        return Alignment(examples, lines, distance)


def adapt_to_new_domain(
    search: Search, project: Project, predictor: Predictor, progress: Progress, on_alignment: OnAlignment, no_dba: str
) -> None:
    """`no_dba` is a reason to leave that stage out."""
    progress.step("Finding the domain's boundary", 0, 0)
    lines = search.adaptation.lines.vectors
    boundary = domain_boundary(lines, predictor.model.background)
    start = replace(search.adaptation, boundary=boundary)
    domains = _Domains(start, project, predictor)
    on_alignment(apart := domains.alignment(None))
    _, refusal = search.attempt(start)
    inside = f"{boundary.inside(lines).mean():.0%} of the lines are inside, and text like them is accepted"
    search.record(BOUNDARY, not refusal, refusal or inside)
    if refusal:
        return

    # A mapping moves the boundaries between labels and only self-training places them anew, so they pass together.
    weight = float(len(predictor.intents) > 1)

    def try_mapping(name: str, mapping: ResidualLayer) -> str:
        _, refusal = search.attempt(replace(search.adaptation, mapping=mapping, pseudo_label_weight=weight))
        on_alignment(closer := domains.alignment(search.adaptation.mapping))
        moved = f"the distance between the domains fell from {apart.distance:.2f} to {closer.distance:.2f}"
        search.record(name, not refusal, refusal or moved)
        return refusal

    trained = None if no_dba else _train_dba(domains, on_alignment, progress)
    if trained is None:
        search.record(DBA, False, no_dba or NEEDS_TORCH)
    if trained is None or try_mapping(DBA, trained):
        refusal = try_mapping(CENTRING, centring(domains.class_means, domains.shares, lines))
    if weight:
        if refusal:
            _, refusal = search.attempt(replace(search.adaptation, pseudo_label_weight=weight))
        largest = int(domains.shares.argmax())
        shares = f"{domains.shares[largest]:.0%} of the lines get {quoted(predictor.intents[largest])}"
        search.record(PSEUDO_LABELS, not refusal, refusal or shares)


def _train_dba(domains: _Domains, on_alignment: OnAlignment, progress: Progress) -> ResidualLayer | None:
    """None without torch."""
    progress.step("Loading DBA", 0, 0)
    try:
        from engine.training.dba.adapter import train_adapter
    except ModuleNotFoundError:
        return None
    return train_adapter(
        (domains.examples, domains.example_labels, domains.present[domains.example_labels]),
        (domains.lines, domains.line_labels, domains.present[domains.line_labels]),
        lambda mapping: on_alignment(domains.alignment(mapping)),
        progress.named("Training DBA"),
    )
