"""The sample bots that come with the package. `sample_bots/README.md` says what they are."""

import tomllib
from pathlib import Path
from typing import Literal

from engine.project.project import Row
from engine.training.tasks import Split, rows_of


def sample_bots(use: Literal["training", "calibration"]) -> list[Split]:
    """Each has a builder's examples, and users' queries with those that are out of domain. No bot has both uses."""
    files = sorted(Path(__file__).with_name("sample_bots").glob(f"{use}*.toml"))
    return [
        Split(name, rows_of(bot["examples"]), [*rows_of(bot["queries"]), *(Row(text, None) for text in bot["ood"])])
        for file in files
        for name, bot in tomllib.loads(file.read_text("utf-8")).items()
    ]
