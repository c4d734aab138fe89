"""An adaptation as one safetensors file: its arrays, a JSON record of the rest, and a checksum over both."""

import json
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.classifier.adapted import DomainBoundary, ResidualLayer
from engine.corpus.adapt.adaptation import Adaptation, Stage
from engine.corpus.adapt.lines import Lines
from engine.corpus.adapt.owner import Owner
from engine.errors import InputError
from engine.tensors import load

FORMAT = 3
"""Format 2 has one more field, `even`, which is ignored: the labels' shares are estimated at every fit."""
MOST_BYTES = 100_000_000
_PLAIN = ("model", "smoothing", "smoothing_bias", "pseudo_label_weight", "threshold", "summary", "origin")
_RENAMED_SINCE_1 = {"lift": "smoothing_bias", "vote_share": "pseudo_label_weight", "seen": "summary"}


def _checksum(arrays: dict[str, NDArray[Any]]) -> int:
    checksum = 0
    for name, array in sorted(arrays.items()):
        checksum = zlib.crc32(array.tobytes(), zlib.crc32(f"{name}{array.dtype.str}{array.shape}".encode(), checksum))
    return checksum


def to_bytes(adaptation: Adaptation) -> bytes:
    from safetensors.numpy import save

    lines, boundary = adaptation.lines, adaptation.boundary
    record = {
        "format": FORMAT,
        **{name: getattr(adaptation, name) for name in _PLAIN},
        "boundary": boundary and boundary.threshold,
        "owner": adaptation.owner and adaptation.owner.to_json(),
        "stages": [asdict(stage) for stage in adaptation.stages],
        "lines": lines.texts,
    }
    arrays: dict[str, NDArray[Any]] = {
        "record": np.frombuffer(json.dumps(record).encode(), np.uint8),
        "vectors": lines.vectors.astype(np.float16),
        "basis": lines.basis.astype(np.float16),
        "spectrum": lines.spectrum,
        "whitening": adaptation.whitening.astype(np.float16),
        **(asdict(adaptation.mapping) if adaptation.mapping else {}),
        **({"boundary": boundary.weights} if boundary else {}),
    }
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    return save({**arrays, "checksum": np.array([_checksum(arrays)], np.uint32)})


def read_adaptation(path: Path, remedy: str) -> Adaptation:
    """`remedy` ends the message about a damaged file."""
    try:
        with path.open("rb") as file:
            return _parse(file.read(MOST_BYTES), path)
    except OSError as error:
        raise InputError(f"{path}: this adaptation cannot be read ({error.strerror}); {remedy}") from None
    except (ValueError, KeyError, TypeError, IndexError, AttributeError, RecursionError):
        raise InputError(f"{path}: this adaptation is damaged; {remedy}") from None


def _parse(data: bytes, path: Path) -> Adaptation:
    arrays = load(data)
    intact = arrays.pop("checksum")[0] == _checksum(arrays)
    record = json.loads(arrays.pop("record").tobytes())
    if not intact:
        raise ValueError("wrong checksum")
    if record["format"] > FORMAT:
        raise InputError(f"{path}: this adaptation comes from a newer fewshot-tui; upgrade to use it")
    arrays = {name: array.astype(np.float32) for name, array in arrays.items()}
    if record["format"] == 1:
        record = {"owner": None} | {_RENAMED_SINCE_1.get(key, key): record[key] for key in record}
        arrays["bias"] = np.zeros_like(arrays["vectors"][0])
    return Adaptation(
        lines=Lines(record["lines"], arrays["vectors"], arrays["basis"], arrays["spectrum"]),
        whitening=arrays["whitening"],
        mapping=ResidualLayer(arrays["down"], arrays["up"], arrays["bias"]) if "down" in arrays else None,
        boundary=DomainBoundary(arrays["boundary"], record["boundary"]) if "boundary" in arrays else None,
        stages=tuple(Stage(**stage) for stage in record["stages"]),
        owner=record["owner"] and Owner.from_json(record["owner"]),
        **{name: record[name] for name in _PLAIN},
    )
