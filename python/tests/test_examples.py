import runpy
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("job", "word"), [("terrain", "macro-F1"), ("vehicle", "truck"), ("cost", "<Route of")], ids=lambda own: own
)
def test_the_example_runs(demo, capsys, job, word):
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / f"{job}.py"))
    assert word in capsys.readouterr().out
