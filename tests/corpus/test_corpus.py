import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.corpus import corpus
from engine.corpus.adapt import lines
from engine.corpus.scores import TopScores
from engine.errors import InputError
from engine.folders import cache_folder


def test_repeats_are_counted_once_whatever_their_case_and_spacing(world):
    read = world.read(["Stop it", "stop  it ", "", "\u200b", "hello"])
    assert dict(zip(read.reading.texts, read.counts, strict=True)) == {"stop it": 2, "hello": 1}
    assert read.description == "3 lines, 2 distinct"


def test_a_corpus_with_nothing_to_see_is_refused(world):
    with pytest.raises(InputError, match="no text"):
        world.read([" ", "\u200b"])


def test_a_large_corpus_is_sampled_the_same_way_in_any_order_and_the_user_is_told(world, monkeypatch):
    monkeypatch.setattr(corpus, "MOST_LINES", 50)
    many = [f"line {number}" for number in range(500)] + ["agent"] * 300
    forward, backward = world.read(many), world.read(many[::-1])
    assert forward.reading.texts == backward.reading.texts
    assert "agent" in forward.reading.texts
    assert forward.description == "800 lines, 501 distinct, of which a sample of 50 was read"


def test_long_lines_make_the_sample_smaller(world, monkeypatch):
    monkeypatch.setattr(corpus, "MOST_CHARACTERS", 10 * corpus.LONGEST_LINE)
    assert len(world.read([f"{number} " + "word " * 5000 for number in range(40)])) == 10


def test_the_corpus_leaves_no_trace_in_the_cache(world):
    before = {file: file.stat().st_size for file in cache_folder().glob("*")}
    world.read(["my secret is swordfish"])
    assert {file: file.stat().st_size for file in cache_folder().glob("*")} == before


def test_what_is_retained_is_bounded_and_favours_small_intents(world, monkeypatch):
    monkeypatch.setattr(lines, "MOST_RETAINED", 60)
    monkeypatch.setattr(lines, "FEWEST_RETAINED", 60)
    rare = [row.text for row in world.rows if row.label == "cancel"][:10]
    read = world.read(rare + [f"balance account money {number}" for number in range(590)])
    kept = lines.retained(read.reading, TopScores.of(world.predictor, read.reading), world.predictor).texts
    assert len(kept) == 60
    assert len(set(kept) & set(rare)) >= 3  # an even draw would keep one


def test_the_leading_eigenvectors_give_the_kernel_back(world, monkeypatch):
    reading = world.read().reading
    exact = lines.Lines.of(reading)
    monkeypatch.setattr(lines, "RANK", 80)
    cut = lines.Lines.of(reading)
    kernels = [each.basis * each.spectrum @ each.basis.T for each in (exact, cut)]
    assert cut.basis.shape[1] == 80
    assert np.linalg.norm(kernels[0] - kernels[1]) < 0.03 * np.linalg.norm(kernels[0])


@settings(max_examples=25)
@given(st.lists(st.text(st.characters(), max_size=20), max_size=10))
def test_any_text_can_be_read(world, texts):
    read = world.read([*texts, "hello"])
    assert np.isfinite(read.reading.vectors).all()
    assert read.counts.sum() == read.total <= len(texts) + 1
