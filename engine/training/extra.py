"""The `train` extra, which a plain install leaves out."""

from importlib.util import find_spec

from engine.errors import InputError

_LIBRARIES = ("torch", "transformers", "onnx", "onnxscript", "sklearn")


def can_train() -> bool:
    """Imports none of the libraries."""
    return all(map(find_spec, _LIBRARIES))


def require_training(what: str = "this") -> None:
    if not can_train():
        raise InputError(f'{what} needs the train extra; in the folder of fewshot-tui, run: pip install ".[train]"')
