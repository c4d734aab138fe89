"""One `Classifier`, used from many threads and from other processes."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

from engine.classifier import workers
from engine.threads import on_cores
from fewshot_tui import Classifier

EXAMPLES = {"cancel": ["cancel my order", "stop the order"], "greet": ["hi", "good morning"]}
TEXTS = ["", "cancle my ordr", "👍", *(f"{'please ' * count}{end}" for count in range(8) for end in ("stop it", "hey"))]


def assert_same(found, expected):
    assert [(one.text, one.intent) for one in found] == [(one.text, one.intent) for one in expected]
    assert [one.score for one in found] == pytest.approx([one.score for one in expected], abs=1e-4)


@pytest.fixture
def bot():
    return Classifier.from_examples(EXAMPLES)


def test_threads_that_race_to_load_the_model_all_get_the_same_verdicts(bot):
    unused, start = pickle.loads(pickle.dumps(bot)), threading.Barrier(6)

    def work(number):
        start.wait()
        return unused.predict_many(TEXTS) if number % 2 else [unused.predict(text) for text in TEXTS]

    with ThreadPoolExecutor(6) as pool:
        for found in pool.map(work, range(6)):
            assert_same(found, bot.predict_many(TEXTS))


def test_a_pickle_leaves_the_encoder_out(bot):
    bot.predict("loaded")
    assert len(pickle.dumps(bot)) < 5_000_000


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("method", sorted({"spawn", "fork"} & set(multiprocessing.get_all_start_methods())))
def test_a_worker_process_gets_the_same_verdicts(bot, method):
    expected = bot.predict_many(TEXTS)
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        assert_same(pool.submit(bot.predict_many, TEXTS).result(120), expected)


def test_a_long_stream_is_shared_with_processes_and_loses_nothing_when_one_dies(bot, monkeypatch):
    monkeypatch.setattr(workers, "LEAST_SHARE", 100)
    monkeypatch.setattr(workers, "START_AFTER", 100)
    texts, before = TEXTS + TEXTS[:5], set(multiprocessing.active_children())
    expected = bot.predict_many(texts)
    with on_cores(3), workers.Workers(bot.predictor) as pool:
        assert_same(pool.predict_many(texts), expected)
        for thread in pool._starting:
            thread.join()
        assert_same(pool.predict_many(texts), expected)
        dying, staying = set(multiprocessing.active_children()) - before
        dying.kill(), dying.join()
        assert_same(pool.predict_many(texts), expected)
        assert len(pool._ready) == 1
    staying.join(60)
    assert staying.exitcode == 0


@pytest.mark.skipif(sys.platform == "win32", reason="needs signal masks")
def test_ctrl_c_is_left_to_the_parent_even_while_a_worker_starts(bot, monkeypatch, capfd):
    monkeypatch.setattr(workers, "START_AFTER", -1)
    before = set(multiprocessing.active_children())
    with on_cores(2), workers.Workers(bot.predictor) as pool:
        pool.predict_many(TEXTS)
        while pool._starting[0].is_alive():
            for child in set(multiprocessing.active_children()) - before:
                os.kill(child.pid, signal.SIGINT)
            time.sleep(0.02)
        assert len(pool._ready) == 1
    assert not capfd.readouterr().err


def test_on_one_core_the_predictor_is_never_pickled(bot, monkeypatch):
    monkeypatch.setattr(workers, "START_AFTER", -1)
    monkeypatch.setattr(workers, "pickle", None)
    with on_cores(1), workers.Workers(bot.predictor) as pool:
        assert_same(pool.predict_many(TEXTS), bot.predict_many(TEXTS))
