"""The classifiers of the terrain and vehicle pipelines."""

from typing import Any

from sklearn.ensemble import VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC


def learner(name: str, threads: int, balanced: bool = False) -> Any:
    """A "logistic", "svm" or "boosted" classifier, or a "blend" of the last two."""
    weight = "balanced" if balanced else None
    chosen = SVC(C=3 if balanced else 10, probability=not balanced, class_weight=weight, random_state=0)
    if name == "logistic":
        chosen = LogisticRegression(C=0.1, class_weight=weight, max_iter=300)
    elif name != "svm":
        from lightgbm import LGBMClassifier

        trees = LGBMClassifier(n_estimators=150, num_leaves=15, colsample_bytree=0.3, max_bin=63, class_weight=weight)
        trees.set_params(n_jobs=threads, verbose=-1, random_state=0)
        chosen = trees if name == "boosted" else VotingClassifier([("svm", chosen), ("trees", trees)], voting="soft")
    return make_pipeline(StandardScaler(), chosen)
