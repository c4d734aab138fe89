import re
from pathlib import Path

import pytest

import fewshot_tui


def test_the_manual_s_example_runs_and_prints_nothing(capsys):
    [example] = re.findall(r"(?s)```python\n(.*?)```", (Path(__file__).parents[2] / "docs" / "api.md").read_text())
    names = {}
    exec(example, names)
    assert isinstance(names["bot"].predict("hi"), fewshot_tui.Prediction)
    assert capsys.readouterr() == ("", "")


def test_a_failure_is_the_exported_error(tmp_path):
    with pytest.raises(fewshot_tui.InputError, match="no such project"):
        fewshot_tui.Classifier.load(tmp_path / "none.toml")
