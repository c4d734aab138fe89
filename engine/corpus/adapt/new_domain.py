"""The stages that carry a classifier to a new domain with the same labels.

A boundary says which texts are of that domain. A mapping moves their vectors among the examples': DBA trains it, and
without torch the two domains are centred on each other. Self-training then fits the labels to the domain itself.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.classifier.adapted import DomainBoundary, ResidualLayer
from engine.classifier.head.algebra import inverse_factor
from engine.classifier.predictor import Predictor
from engine.corpus.adapt.adaptation import PSEUDO_LABELS, Adaptation
from engine.corpus.adapt.guard import Search
from engine.corpus.adapt.lines import Lines, LineScores
from engine.corpus.adapt.pseudo_labels import self_train_two_classes
from engine.corpus.corpus import example_vectors
from engine.progress import Progress
from engine.project.project import Project
from engine.text import quoted
from engine.vectors import Indices, Vectors, group_sums, unit

BOUNDARY, DBA, CENTRING = "Boundary", "DBA", "Centring"
NAMES = BOUNDARY, DBA, PSEUDO_LABELS
NEEDS_TORCH = (
    'it needs the train extra (pip install ".[train]"), and would learn the mapping, '
    "with its distance and class weights, in place of the plain shift"
)
BOUNDARY_RIDGE = 1.0
LINES_OUTSIDE, BACKGROUND_INSIDE = 0.015, 0.02
"""The boundary leaves out the first share of the lines, or more if it would take in over the second of other text."""
CLEARLY_LARGER, FAR_LARGER = 0.67, 0.74
"""Shares of one of two labels. In validation, the mixture never found an even corpus past the second."""
CONTRARY_LEAN, SLIGHT_LEAN, STRONG_LEAN = -0.3, 0.15, 0.55
"""In standard deviations of the margins."""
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


def centring(class_means: Vectors, shares: Vectors, lines: Vectors) -> ResidualLayer:
    """Shifts the lines' mean to where the examples' would be, if their classes had these shares."""
    return ResidualLayer(lines[:0].T, lines[:0], (shares @ class_means - lines.mean(axis=0)).astype(np.float32))


class _Domains:
    """The examples, and the lines with a first guess at their labels."""

    def __init__(self, start: Adaptation, project: Project, predictor: Predictor) -> None:
        count, self.lines = len(predictor.intents), start.lines.vectors
        self.examples, self.example_labels = example_vectors(project, predictor.model)
        self.class_means = group_sums(self.examples, self.example_labels, count)
        self.class_means /= np.bincount(self.example_labels)[:, None]
        state = replace(start, mapping=centring(self.class_means, np.full(count, 1 / count, np.float32), self.lines))
        scores = state.line_scores(predictor)
        self.labels, self.even = state.self_train(project, predictor, scores).labels, True
        if count == 2 and (uneven := _uneven_labels(start.lines, start.line_scores(predictor), scores)) is not None:
            self.labels, self.even = uneven, False
        self.shares = self.labels.sum(axis=0) / self.labels.sum()
        self.line_labels: Indices = self.labels.argmax(axis=1)
        sizes = np.bincount(self.line_labels, minlength=count)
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


def _uneven_labels(lines: Lines, unmapped: LineScores, centred: LineScores) -> Vectors | None:
    """Pseudo-labels for two classes, if one is clearly the larger.

    A shift of domain and a shift of shares look much alike. A mixture with free shares must find one class far the
    larger, or else clearly the larger and the one that the unadapted classifier leans to.
    """
    even_start = centred._replace(strength=centred.strength - centred.strength.mean(axis=0))
    labels = self_train_two_classes(lines, even_start, even=False).labels
    larger, margins = int(labels.sum(axis=0).argmax()), np.diff(unmapped.strength)
    lean = (2 * larger - 1) * float((margins - np.diff(centred.strength)).mean() / (margins.std() + 1e-9))
    if lean > STRONG_LEAN and labels[:, larger].mean() > (0.5 + CLEARLY_LARGER) / 2:
        # From an even start, a very rare class comes out too large.
        labels = self_train_two_classes(lines, unmapped, even=False).labels
    share = labels[:, larger].mean()
    if (share > CLEARLY_LARGER and lean > SLIGHT_LEAN) or (share > FAR_LARGER and lean > CONTRARY_LEAN):
        return labels
    return None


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
    _, refusal = search.attempt(replace(start, even=domains.even))
    inside = f"{boundary.inside(lines).mean():.0%} of the lines are inside, and text like them is accepted"
    search.record(BOUNDARY, not refusal, refusal or inside)
    if refusal:
        return

    def try_mapping(name: str, mapping: ResidualLayer) -> bool:
        _, refusal = search.attempt(replace(search.adaptation, mapping=mapping))
        on_alignment(closer := domains.alignment(search.adaptation.mapping))
        moved = f"the distance between the domains fell from {apart.distance:.2f} to {closer.distance:.2f}"
        search.record(name, not refusal, refusal or moved)
        return not refusal

    trained = None if no_dba else _train_dba(domains, on_alignment, progress)
    if trained is None:
        search.record(DBA, False, no_dba or NEEDS_TORCH)
    if trained is None or not try_mapping(DBA, trained):
        try_mapping(CENTRING, centring(domains.class_means, domains.shares, lines))
    if len(predictor.intents) > 1:
        progress.step("Checking pseudo-labels", 0, 0)
        _, refusal = search.attempt(replace(search.adaptation, pseudo_label_weight=1.0))
        largest = int(domains.shares.argmax())
        shares = f"{domains.shares[largest]:.0%} of the lines seem to be {quoted(predictor.intents[largest])}"
        if domains.even and len(predictor.intents) == 2:
            shares = "the labels are taken to be equally common; if one is rare, save some lines as tests first"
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
