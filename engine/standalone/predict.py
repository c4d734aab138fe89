"""An intent classifier that fewshot-tui exported. It needs numpy, onnxruntime and tokenizers: see README.md."""

import json
import sys
from pathlib import Path

from engine.classifier.predictor import Predictor
from engine.classifier.storage import from_bytes
from engine.models.model import Model

MODEL_FOLDER = "model"
FITTED_FILE = "classifier.safetensors"


def load(folder: Path = Path(__file__).parent) -> Predictor:
    """The classifier, with `predict(text)` and `predict_many(texts)`. It is thread-safe."""
    return from_bytes((folder / FITTED_FILE).read_bytes(), Model(folder / MODEL_FOLDER))


def main() -> None:
    """Print a line of JSON for each argument or, with none, for each line of standard input."""
    classifier = load()
    lines = (line.decode("utf-8-sig", "replace").rstrip("\r\n") for line in sys.stdin.buffer)
    for text in sys.argv[1:] or lines:
        print(json.dumps(classifier.predict(text).to_dict()), flush=True)


if __name__ == "__main__":
    main()
