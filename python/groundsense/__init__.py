"""Terrain from vibration, traversal cost from driving, and vehicles from sound."""

from . import cost, map, terrain, vehicle
from ._commands import demo, inspect, plan
from ._messages import DamageWarning, Notice
from ._native import __version__
from .grid import Grid, Route
from .model import Model
from .results import Report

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
    "terrain",
    "vehicle",
]
