"""The parts of a model as scikit-learn estimators: the features, the classifiers and the Bayes filter."""

from ._classifier import Classifier
from ._features import SoundFeatures, VibrationFeatures
from ._filter import BayesFilter, FilterStream

__all__ = ["BayesFilter", "Classifier", "FilterStream", "SoundFeatures", "VibrationFeatures"]
