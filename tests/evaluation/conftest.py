from dataclasses import replace

import pytest

from engine.project.project import Intent, Project


@pytest.fixture
def tidy_project(tiny_model):
    """Three intents that even the tiny model tells apart."""
    frames = ("{} please", "{} now", "my {}", "the {} today", "quick {}")
    topics = {"balance": "account balance", "cancel": "cancel order", "weather": "weather forecast"}
    intents = tuple(Intent(name, tuple(frame.format(topic) for frame in frames)) for name, topic in topics.items())
    return replace(Project(intents), model=str(tiny_model))
