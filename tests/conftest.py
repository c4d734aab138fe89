import itertools
import string
from pathlib import Path

import numpy as np
import onnx
import pytest
from hypothesis import settings
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from engine.models.card import NETWORK_FILE, TOKENIZER_FILE, VECTORS_FILE, ModelCard
from engine.project.project import Intent, Project

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def session_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def private_folders(monkeypatch, tmp_path_factory, session_cache):
    monkeypatch.setenv("FEWSHOT_CACHE_DIR", str(session_cache))
    monkeypatch.setenv("FEWSHOT_DATA_DIR", str(tmp_path_factory.mktemp("data")))


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the public data is not beside the checkout, in ../shared")
    return folder


@pytest.fixture
def base_project():
    return Project(
        (
            Intent("balance", ("what is my balance", "how much money do I have", "show my account total")),
            Intent("cancel", ("cancel my order", "stop the order", "call off my purchase")),
            Intent("greet", ("hi", "hello", "good morning")),
        )
    )


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """A model folder that averages seeded vectors of letter pairs: texts that share words are near."""
    folder = tmp_path_factory.mktemp("models") / "tiny"
    folder.mkdir()
    letters = string.ascii_lowercase + string.digits
    pieces = [*letters, *map("".join, itertools.product(string.ascii_lowercase, repeat=2))]
    tokens = ["[UNK]", *pieces, *(f"##{piece}" for piece in pieces)]
    tokenizer = Tokenizer(models.WordPiece({token: place for place, token in enumerate(tokens)}, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.save(str(folder / TOKENIZER_FILE))

    random = np.random.default_rng(0)
    table = random.choice(np.array([-1, 1], np.float32), (len(tokens), 96))
    graph = helper.make_graph(
        [
            helper.make_node("Gather", ["table", "ids"], ["states"]),
            helper.make_node("ReduceMean", ["states"], ["vectors"], axes=[1], keepdims=0),
        ],
        "tiny",
        [helper.make_tensor_value_info("ids", TensorProto.INT64, ["texts", "tokens"])],
        [helper.make_tensor_value_info("vectors", TensorProto.FLOAT, ["texts", 96])],
        [numpy_helper.from_array(table, "table")],
    )
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), folder / NETWORK_FILE
    )
    save_file({"background": random.normal(size=(40, 96)).astype(np.float16)}, folder / VECTORS_FILE)
    calibration = {"blend": [-3.0, 9.0, 0, 0, 0], "prototype": [-3.5, 9.0, 0, 0, 0]}
    ModelCard("tiny", "Letter pairs, for tests", 96, 64, "tiny", ["LATIN"], calibration=calibration).write(folder)
    return folder
