"""Figures and rows, as the jobs return them."""

from __future__ import annotations

import html
import json
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _native
from ._types import File

if TYPE_CHECKING:
    import pandas as pd


def rows_of(outcome: Mapping[str, Any]) -> pd.DataFrame:
    import pandas as pd

    columns = {}
    for name, values, words, is_count in outcome["columns"]:
        if words:
            columns[name] = np.array([*words, None], object)[np.nan_to_num(values, nan=-1).astype(np.intp)]
        else:
            columns[name] = pd.array(values, dtype="Int64") if is_count else values
    return pd.DataFrame(columns, copy=False)


class Report(Mapping[str, Any]):
    """A job's figures, by the keys that `--json` gives. It prints as tables, and shows in a notebook as its page.

    Attributes:
        page: The page with plots as HTML, if the job has one.
        rows: The job's rows, if it has any.
    """

    def __init__(self, outcome: Mapping[str, Any]) -> None:
        self._figures: dict[str, Any] = json.loads(outcome["figures"]) or {}
        self._text: str = outcome["text"]
        self.page: str | None = outcome["page"]
        self.rows: pd.DataFrame | None = rows_of(outcome) if outcome["columns"] else None

    def __getitem__(self, key: str) -> Any:
        return self._figures[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._figures)

    def __len__(self) -> int:
        return len(self._figures)

    def __repr__(self) -> str:
        return self._text or repr(self.rows)

    def _repr_html_(self) -> str:
        if self.page is None:
            return f"<pre>{html.escape(self._text)}</pre>"
        # A frame keeps the page's styles and the notebook's apart.
        style = "width:100%;height:760px;border:0;resize:vertical"
        return f'<iframe sandbox style="{style}" srcdoc="{html.escape(self.page)}"></iframe>'

    def save(self, path: File) -> None:
        """Write the page."""
        _native.write_file(path, (self.page or self._repr_html_()).encode())
