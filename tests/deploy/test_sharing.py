"""One `Classifier`, used from many threads and from other processes."""

import multiprocessing
import pickle
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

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
