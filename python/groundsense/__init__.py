"""Terrain from vibration, traversal cost from driving, and vehicles from sound."""

from ._messages import DamageWarning, Notice
from ._native import __version__

__all__ = ["DamageWarning", "Notice", "__version__"]
