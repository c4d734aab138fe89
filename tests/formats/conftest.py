import json

import pytest

from engine.formats.options import Options
from engine.formats.reading import read_content


@pytest.fixture
def saved(tmp_path):
    """Saves text, bytes or a JSON value, and returns its path."""

    def save(content, name="data.txt"):
        if not isinstance(content, str | bytes):
            content = json.dumps(content, indent=1)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(saved):
    """The default name says nothing of the format, so the content must."""
    return lambda content, name="data.txt", **options: read_content(saved(content, name), Options(**options))


@pytest.fixture
def rows(read):
    return lambda *arguments, **options: [entry[:2] for entry in read(*arguments, **options).entries]
