import numpy as np
import pytest

from engine.adaptation.graph import Graph
from engine.adaptation.valley import valley_threshold
from engine.vectors import unit


def odds(*peaks):
    draw = np.random.default_rng(0)
    return np.concatenate([draw.normal(peak, 0.7, 500) for peak in peaks])


def test_the_threshold_moves_toward_the_valley_between_two_groups():
    assert 0.6 < valley_threshold(odds(-0.5, 3)) < 0.72
    assert 0.28 < valley_threshold(odds(-3, 0.5)) < 0.4


@pytest.mark.parametrize("peaks", [(1.5,), (-1.5,), (-2, 2), (9,)])
def test_one_group_or_a_threshold_that_is_in_the_valley_moves_nothing(peaks):
    assert valley_threshold(odds(*peaks)) is None


def test_smoothing_keeps_the_accepted_share():
    graph = Graph.of(unit(np.random.default_rng(0).normal(size=(1000, 4)).astype(np.float32)))
    before = odds(-0.5, 5).astype(np.float32)
    accepted = [np.mean(graph.smoothed(before, 0.5, offset) >= 0) for offset in (0, graph.offset(before, 0.5))]
    assert accepted[0] > 0.9
    assert accepted[1] == pytest.approx(np.mean(before >= 0), abs=0.01)
