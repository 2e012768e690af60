"""Terrain from vibration, traversal cost from driving, and vehicles from sound."""

from typing import TYPE_CHECKING

from . import cost, map, terrain, vehicle
from ._commands import demo, inspect, plan, read
from ._messages import DamageWarning, Notice
from ._native import __version__
from .grid import Grid, Route
from .model import Model
from .results import Report

_ESTIMATORS = ["BayesFilter", "Classifier", "SoundFeatures", "VibrationFeatures"]

if TYPE_CHECKING:
    from .estimators import BayesFilter, Classifier, SoundFeatures, VibrationFeatures
else:
    # scikit-learn takes a second to import, and only the estimators need it.
    def __getattr__(name):
        if name not in _ESTIMATORS:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from . import estimators

        return getattr(estimators, name)

    def __dir__():
        return [*globals(), *_ESTIMATORS]


__all__ = [
    "DamageWarning",
    "Grid",
    "Model",
    "Notice",
    "Report",
    "Route",
    "__version__",
    "cost",
    "demo",
    "inspect",
    "map",
    "plan",
    "read",
    "terrain",
    "vehicle",
]
__all__ += ["BayesFilter", "Classifier", "SoundFeatures", "VibrationFeatures"]
