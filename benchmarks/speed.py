"""Throughput, latency and start-up, beside sentence-transformers with logistic regression. Needs the `peers` extra.

All systems learn CLINC150's 750 examples, and take turns on its test sentences, or on mails. No text is timed twice.
"""

import argparse
import random
import sys
import time
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import peers
from benchmarks.processes import FEWSHOT, Cost, mails, run, seconds
from engine.formats.reading import read_rows
from engine.project.project import Project
from engine.project.store import ProjectStore
from engine.training.packaging.hub import BASE_MODEL

Predict = Callable[[Sequence[str]], object]

BASELINE = "sentence-transformers + logistic regression"
MULTILINGUAL_BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ROUNDS, BATCH, SINGLES = 3, 1500, 60
MAIL_BATCH, SINGLE_MAILS, MAIL_TOKENS = 20, 6, 512
DOWNLOAD_SCRIPT = "import sys, sentence_transformers; sentence_transformers.SentenceTransformer(sys.argv[1])"
PEER_SCRIPT = """
import sys, numpy, sentence_transformers
vector = sentence_transformers.SentenceTransformer(sys.argv[1], device="cpu", local_files_only=True).encode(sys.argv[2])
print((numpy.load(sys.argv[3]) @ vector).argmax())
"""


def starts(project: Path, base_model: str, folder: Path) -> dict[str, Cost]:
    """The peer's script loads a head that is fitted already. The first round only warms the caches."""
    run([sys.executable, "-c", DOWNLOAD_SCRIPT, base_model])
    np.save(folder / "head.npy", np.ones((150, 384), np.float32))
    commands = {
        BASELINE: [sys.executable, "-c", PEER_SCRIPT, base_model, "where is my card", str(folder / "head.npy")],
        "intents-en": [*FEWSHOT, "predict", str(project), "where is my card"],
    }
    rounds = [{name: run(command) for name, command in commands.items()} for _ in range(ROUNDS + 1)][1:]
    return {name: sorted(costs[name] for costs in rounds)[ROUNDS // 2] for name in commands}


def stock_int8(base_model: str, folder: Path) -> Predict:
    """The encoder alone under onnxruntime's own dynamic quantisation, batched as this product batches."""
    import shutil

    import onnx
    from onnxruntime.quantization import quantize_dynamic

    from engine.models.card import NETWORK_FILE
    from engine.models.lookup import BUNDLED
    from engine.models.model import Model
    from engine.training.encoders.transformer import TransformerEncoder
    from engine.training.packaging.export import to_onnx

    copy = Path(shutil.copytree(BUNDLED / "intents-en", folder / "stock"))
    onnx.save(to_onnx(TransformerEncoder.pretrained(base_model)), folder / "float.onnx")
    quantize_dynamic(folder / "float.onnx", copy / NETWORK_FILE, op_types_to_quantize=["MatMul"])
    return Model(copy).encode


def predicting(project: Project, model: str) -> Predict:
    from fewshot_tui import Classifier

    return Classifier.from_examples({each.name: each.examples for each in project.intents}, model=model).predict_many


def systems(project: Project, base_model: str, folder: Path) -> dict[str, Predict]:
    others: dict[str, peers.Peer] = {BASELINE: peers.SentenceTransformersPeer(base_model)}
    if find_spec("model2vec"):
        others["model2vec + logistic regression"] = peers.Model2VecPeer(base_model)
    found: dict[str, Predict] = {}
    for name, peer in others.items():
        peer.fit(list(project.rows()))
        found[name] = peer.predict
    found["plain onnxruntime int8, encoder only"] = stock_int8(base_model, folder)
    return found | {model: predicting(project, model) for model in ("intents-en", "intents-en-fast")}


def pair(project: Project, model: str, base_model: str, tokens: int | None = None) -> dict[str, Predict]:
    """A model, and the baseline on its base. `tokens` is how many the baseline reads, if not its default."""
    peer = peers.SentenceTransformersPeer(base_model)
    peer.encoder.max_seq_length = tokens or peer.encoder.max_seq_length
    peer.fit(list(project.rows()))
    return {BASELINE: peer.predict, model: predicting(project, model)}


def race(title: str, predictors: dict[str, Predict], texts: list[str], batch: int, singles: int) -> None:
    assert len(texts) >= ROUNDS * (batch + singles)
    together: dict[str, list[float]] = {name: [] for name in predictors}
    alone: dict[str, list[float]] = {name: [] for name in predictors}
    for first in range(0, ROUNDS * (batch + singles), batch + singles):
        for name, predict in predictors.items():
            time.sleep(0.3)  # the last system's idle threads spin for a while
            alone[name] += [seconds(predict, [text]) for text in texts[first : first + singles]]
            together[name].append(seconds(predict, texts[first + singles :][:batch]))
    print(f"| {title} | Texts a second | Ratio | One text | Ratio |\n|---|--:|--:|--:|--:|")
    for name in predictors:
        many, one = median(together[name]), median(alone[name])
        ratios = median(together[BASELINE]) / many, median(alone[BASELINE]) / one
        print(f"| {name} | {batch / many:,.0f} | {ratios[0]:.1f}x | {1000 * one:.2f} ms | {ratios[1]:.1f}x |")
    print(flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_DIR", help="the folder that holds intents/test")
    parser.add_argument("--base-model", default=BASE_MODEL, help="the peers' encoder: a hub name or a folder")
    options = parser.parse_args()
    task = options.data / "intents" / "test" / "clinc150-5shot"
    project, texts = (
        Project.from_rows(read_rows(task / "train.jsonl")),
        [r.text for r in read_rows(task / "test.jsonl")],
    )
    random.Random(0).shuffle(texts)
    with TemporaryDirectory() as name:
        folder = Path(name)
        started = starts(ProjectStore.create(folder / "bot.toml", project).path, options.base_model, folder)
        race("Short texts", systems(project, options.base_model, folder), texts, BATCH, SINGLES)
    race("Short texts, multilingual", pair(project, "intents-multi", MULTILINGUAL_BASE), texts, BATCH, SINGLES)
    long = list(mails(options.data))
    race("Mails", pair(project, "intents-en", options.base_model, MAIL_TOKENS), long, MAIL_BATCH, SINGLE_MAILS)
    print("| One sentence, whole process | Time | Ratio | Peak memory |\n|---|--:|--:|--:|")
    for name, cost in started.items():
        ratio = started[BASELINE].seconds / cost.seconds
        print(f"| {name} | {cost.seconds:.2f} s | {ratio:.1f}x | {cost.megabytes:.0f} MB |")


if __name__ == "__main__":
    main()
