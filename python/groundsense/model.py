"""A trained model of any job."""

from __future__ import annotations

from typing import Any

from . import _native
from ._types import File
from .results import Report


class Model:
    """The bytes of a model file, which the command, the ROS nodes and firmware read too.

    Attributes:
        summary: What `inspect` says of it: its `job`, its `chain` and its `held_out` scores.
        training: What training said, if it was trained in this process.
    """

    def __init__(self, data: bytes, training: Report | None = None) -> None:
        """Check the bytes of a model file."""
        self._data, self.training = bytes(data), training
        self.summary = Report(_native.run(["inspect", "model"], {"model": ("model", self._data)}, False, 1, None))

    @classmethod
    def load(cls, path: File) -> Model:
        """Read a model file."""
        data = _native.read_model(path)
        try:
            return cls(data)
        except ValueError as error:
            raise ValueError(f"{path}: {str(error).removeprefix('model: ')}") from None

    def save(self, path: File) -> None:
        """Write the model file. Whatever was at `path` stays until the new file is whole."""
        _native.write_file(path, self._data)

    @property
    def classes(self) -> list[str]:
        """The classes, in the order of the probabilities. A cost model has none."""
        return list(self.summary["chain"].get("classes", ()))

    @property
    def channels(self) -> list[str]:
        """A terrain model's channels, in the order in which arrays give them."""
        return list(self.summary["chain"].get("channels", ()))

    def __bytes__(self) -> bytes:
        return self._data

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self._data == other._data

    def __hash__(self) -> int:
        return hash(self._data)

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self._data,)

    def __repr__(self) -> str:
        return repr(self.training or self.summary)


def loaded(model: Model | File) -> Model:
    return model if isinstance(model, Model) else Model.load(model)


def model_of(outcome: dict[str, Any]) -> Model:
    return Model(outcome["model"], Report(outcome))
