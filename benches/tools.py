"""What the jobs and the scorers share: the two tools, manifests, and the score of classes."""

import importlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.metrics import accuracy_score, f1_score

from .harness import OURS

PEER = "pipeline"

Array = NDArray[Any]


def tool(name: str, job: str) -> Any:
    """The module of `job`, ours or the peer's."""
    return importlib.import_module(f"{OURS if name == OURS else 'benches.pipelines'}.{job}")


def manifest(path: Path) -> pd.DataFrame:
    """Its rows, with absolute paths. A recording is a manifest of itself."""
    if path.suffix != ".csv" or "file" not in pd.read_csv(path, nrows=0):
        return pd.DataFrame({"file": [str(path)]})
    rows = pd.read_csv(path)
    for column in {"file", "with", "map"} & set(rows.columns):
        rows[column] = [str(path.absolute().parent / file) for file in rows[column]]
    return rows


def saved(rows: pd.DataFrame, path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    rows.to_csv(path, index=False)
    return path


def class_scores(truth: Sequence[str], guess: Sequence[str]) -> tuple[float, float]:
    """Accuracy and macro-F1, in %."""
    return 100 * accuracy_score(truth, guess), 100 * f1_score(truth, guess, labels=np.unique(truth), average="macro")
