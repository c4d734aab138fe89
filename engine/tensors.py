"""Reading safetensors with numpy alone, since a standalone export has no other library for it."""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

_KINDS = {"F": "<f", "I": "<i", "U": "<u"}


def load(data: bytes) -> dict[str, NDArray[Any]]:
    """Read-only arrays. The format is the length of a JSON header, that header, and the arrays' bytes."""
    start = 8 + int.from_bytes(data[:8], "little")
    header, body = json.loads(data[8:start]), memoryview(data)[start:]
    header.pop("__metadata__", None)
    return {
        name: np.frombuffer(body[slice(*entry["data_offsets"])], _dtype(entry["dtype"])).reshape(entry["shape"])
        for name, entry in header.items()
    }


def _dtype(name: str) -> str:
    return "?" if name == "BOOL" else f"{_KINDS[name[0]]}{int(name[1:]) // 8}"
