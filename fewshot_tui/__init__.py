"""The app, the command line and the server. The Python API is `Classifier`."""

from typing import TYPE_CHECKING, Any

from engine.errors import InputError

if TYPE_CHECKING:
    from engine.api import Classifier
    from engine.classifier.prediction import Prediction

__all__ = ["Classifier", "InputError", "Prediction"]


def __getattr__(name: str) -> Any:
    """Import the engine on first use, so that `fewshot --help` does not wait for it."""
    if name == "Classifier":
        from engine.api import Classifier

        return Classifier
    if name == "Prediction":
        from engine.classifier.prediction import Prediction

        return Prediction
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
