"""Turns a job's arguments into a command line, so that its options mean what the command's do."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from . import _inputs, _native
from .grid import Grid
from .model import Model, loaded

_AXES = ["ax", "ay", "az", "wx", "wy", "wz"]
_TUM = ["t", "x", "y", "z", "qx", "qy", "qz", "qw"]
_LAYOUTS = {
    "trail": [_TUM, [*_TUM, "v_cmd"], [*_TUM, "v_cmd", "vy_cmd", "w_cmd"]],
    "poses": [["x", "y", "yaw"]],
    "triggers": [["time"]],
    "truth": [["time"]],
}
_MODELS = ("model", "teacher")
_INPUTS = (*_MODELS, *_LAYOUTS, "map", "background", "data", "audio", "clouds", "file")
_PATHS = ("colour", "output", "report", "uncertainty", "clips")


def _listed(value: Any) -> list[Any]:
    """Several inputs, or one. Numbers in a list, or rows of them, are one."""
    if not isinstance(value, Sequence) or isinstance(value, str | bytes):
        return [value]
    first = value[0] if value else None
    first = first[0] if isinstance(first, list | tuple) and first else first
    return [np.asarray(value)] if isinstance(first, Real) else list(value)


def checked_threads(threads: int | None) -> int | None:
    if threads is not None and not 1 <= threads <= 1024:
        raise ValueError("threads must be from 1 to 1024")
    return threads


class Call:
    """A job's options and its inputs in memory."""

    def __init__(self, job: str, positional: Sequence[str], arguments: Mapping[str, Any]) -> None:
        self.job, self.positional = job, positional
        self.inputs: dict[str, tuple[str, object]] = {}
        self._names: dict[int, tuple[str, object]] = {}
        self._given = {name: value for name, value in arguments.items() if value is not None and value is not False}
        self.threads = checked_threads(self._given.pop("threads", None))
        self._given.pop("client", None)
        self._rate = self._given.pop("rate", None) if job.startswith("vehicle") else self._given.get("rate")
        if missing := [name for name in positional if name not in self._given]:
            raise TypeError(f"{missing[0]} must be given")
        self.options = {name: self._words(name, value) for name, value in self._given.items()}

    def _words(self, name: str, value: Any) -> list[str] | None:
        if name in _INPUTS:
            return self._name_all(name, value)
        if value is True:
            return None
        if name in _PATHS:
            return [self._path(value)]
        if isinstance(value, Mapping):
            return [f"{key}={own}" for key, own in value.items()]
        if isinstance(value, Iterable) and not isinstance(value, str):
            items = list(value)
            words = [str(item) for item in items]
            return (
                words
                if all(isinstance(item, str) for item in items)
                else [("x" if name == "footprint" else ",").join(words)]
            )
        return [str(value)]

    @staticmethod
    def _path(value: Any) -> str:
        if (path := os.fsdecode(value)) == "-":
            raise ValueError("- is for the command line; a Tracker or a Counter takes a live stream")
        return path

    def _name_all(self, role: str, value: Any) -> list[str]:
        if isinstance(value, Mapping):
            rows = [{"file": own, "label": label} for label, inputs in value.items() for own in _listed(inputs)]
        else:
            rows = _listed(value)
        if not any(isinstance(row, Mapping) for row in rows):
            return [self._name(role, own, f"{role}[{at}]") for at, own in enumerate(rows)]
        import pandas as pd

        named = [self._name_row(role, row, f"{role}[{at}]") for at, row in enumerate(rows)]
        return [self._hold(f"{role}[:]", "table", _inputs.table_of_frame(pd.DataFrame(named, dtype=object)))]

    def _name_row(self, role: str, row: Any, name: str) -> dict[str, Any]:
        """A manifest's row, with names in place of its inputs."""
        named = dict(row) if isinstance(row, Mapping) else {"file": row}
        for key, own_role, own_name in [("file", role, name), ("map", "map", f"{name}.map")]:
            if named.get(key) is not None:
                named[key] = self._name(own_role, named[key], own_name)
        if named.get("with") is not None:
            others = enumerate(_listed(named["with"]))
            named["with"] = ";".join(self._name(role, own, f"{name}.with[{at}]") for at, own in others)
        return named

    def _hold(self, name: str, kind: str, value: object) -> str:
        self.inputs[name] = (kind, value)
        return name

    def _name(self, role: str, value: Any, name: str) -> str:
        if isinstance(value, str | bytes | os.PathLike):
            return self._path(value)
        if isinstance(value, Model):
            return self._hold(name, "model", bytes(value))
        if role in _MODELS:
            raise TypeError(f"{name} must be a Model or a path, not {type(value).__name__}")
        # Rows that share a recording or a map share its name, so that they are never split apart.
        if id(value) not in self._names:
            self._names[id(value)] = (self._hold(name, *self._convert(role, value, name)), value)
        return self._names[id(value)][0]

    def _convert(self, role: str, value: Any, name: str) -> tuple[str, object]:
        is_frame = _inputs.is_frame(value)
        is_manifest = is_frame and "file" in [str(own).lower() for own in getattr(value, "columns", ())]
        if role == "map" or isinstance(value, Grid):
            return "map", value if isinstance(value, Grid) else Grid(value)
        if role == "clouds" and not is_manifest:
            return "cloud", _inputs.cloud(value, name)
        if self.job.startswith("vehicle") and role not in _LAYOUTS and not is_manifest:
            return "sound", _inputs.sound(value, name, self._rate)
        if is_frame:
            return "table", _inputs.table_of_frame(value)
        return "table", _inputs.table_of_array(value, name, self._layouts(role))

    def _layouts(self, role: str) -> list[list[str]]:
        if role in _LAYOUTS or self.job.startswith("cost"):
            return _LAYOUTS.get(role, _LAYOUTS["trail"])
        return self._recording_layouts

    @cached_property
    def _recording_layouts(self) -> list[list[str]]:
        """Kept, since it may read the model's file, and each array asks."""
        named = loaded(self._given["model"]).channels if "model" in self._given else self._given.get("channels")
        layouts = [named.split(",") if isinstance(named, str) else list(named)] if named else [_AXES[:3], _AXES]
        return layouts if self._rate else [["time", *names] for names in layouts]

    def words(self, is_for_worker: bool = False) -> list[str]:
        """A worker writes no results, and may run in another folder."""
        words, options = self.job.split(), dict(self.options)
        if is_for_worker:
            options = {name: values for name, values in options.items() if name not in ("output", "report")}
            for name in options.keys() & {*_INPUTS, *_PATHS}:
                options[name] = [own if own in self.inputs else os.path.abspath(own) for own in options[name] or ()]
        for name, values in options.items():
            option = "--" + name.replace("_", "-")
            if name not in self.positional:
                words += [option] if values is None else [f"{option}={value}" for value in values]
        return [*words, "--", *(word for name in self.positional for word in options[name] or ())]


def run(job: str, positional: Sequence[str], arguments: Mapping[str, Any], wants_all: bool = False) -> dict[str, Any]:
    """Run a job. `arguments` has the `positional` ones and the options, of which None and False are not given."""
    call = Call(job, positional, arguments)
    if (client := arguments.get("client")) is None:
        return _native.run(call.words(), call.inputs, wants_all, call.threads, None)
    from ._dask import Gathering

    share = (call.words(is_for_worker=True), call.inputs, wants_all or "report" in call.options)
    with closing(Gathering(client, share, call.threads)) as gathering:
        return _native.run(call.words(), call.inputs, wants_all, call.threads, gathering)
