"""Writes answers.json: what scikit-learn and SciPy answer on a small simulated problem.

Run it after changing the problem: python make_answers.py (needs scikit-learn 1.8 to 1.10).
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import sklearn
from scipy.stats import ttest_rel
from sklearn.calibration import CalibratedClassifierCV
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

SIZES = [50, 40, 60]
DIMS = 4


def problem() -> tuple[Any, Any, Any]:
    """Three overlapping classes with unlike covariances, and queries among them."""
    random = np.random.default_rng(5)
    shapes = [np.eye(DIMS) + 0.3 * random.standard_normal((DIMS, DIMS)) for _ in SIZES]
    clouds = [
        random.standard_normal((size, DIMS)) @ shape + 1.8 * np.eye(DIMS)[label]
        for label, (size, shape) in enumerate(zip(SIZES, shapes, strict=True))
    ]
    queries = 1.2 * random.standard_normal((25, DIMS)) + 0.5
    return np.vstack(clouds).round(3), np.repeat(np.arange(len(SIZES)), SIZES), queries.round(3)


def main() -> None:
    rows, labels, queries = problem()
    svm = SVC(C=2, gamma=0.2, tol=1e-6, probability=True, decision_function_shape="ovo", random_state=0)
    classifiers = {
        "knn": KNeighborsClassifier(7),
        "naive_bayes": GaussianNB(var_smoothing=0),
        "lda": LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.2),
        "qda": QuadraticDiscriminantAnalysis(solver="eigen", shrinkage=0.2),
        "logistic": LogisticRegression(C=1 / (0.05 * len(rows)), tol=1e-9),
        "svm": svm,
    }
    answers = {name: own.fit(rows, labels).predict_proba(queries) for name, own in classifiers.items()}
    decisions = svm.decision_function(queries)
    # Platt scaling alone: a machine from half of the rows, and a sigmoid from the other half.
    binary = FrozenEstimator(SVC(C=2, gamma=0.2).fit(rows[::2], labels[::2] == 0))
    platt = CalibratedClassifierCV(binary, method="sigmoid").fit(rows[1::2], labels[1::2] == 0)
    held_out = binary.decision_function(rows[1::2])
    a, b = [0.91, 0.86, 0.88, 0.93, 0.84], [0.88, 0.85, 0.83, 0.90, 0.85]
    answers |= {
        "rows": rows,
        "labels": labels,
        "queries": queries,
        "svm_decisions": decisions,
        "svm_pairwise": 1 / (1 + np.exp(svm.probA_ * decisions + svm.probB_)),
        "platt_positives": held_out[labels[1::2] == 0],
        "platt_negatives": held_out[labels[1::2] != 0],
        "platt_decisions": binary.decision_function(queries),
        "platt_probabilities": platt.predict_proba(queries)[:, 1],
        "t_test": np.array([*a, *b, ttest_rel(a, b).pvalue]),
    }
    lines = [f'"{name}": {json.dumps(values.round(6).ravel().tolist())}' for name, values in answers.items()]
    text = ",\n".join([f'"scikit_learn": "{sklearn.__version__}"', *lines])
    Path(__file__).with_name("answers.json").write_text("{\n" + text + "\n}\n")


if __name__ == "__main__":
    main()
