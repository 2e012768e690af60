"""Fitting, predicting in batch and single queries, at equal settings on the same standardised rows."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib import import_module
from typing import Any

import groundsense
import numpy as np
from sklearn.datasets import make_classification
from sklearn.preprocessing import scale

from .harness import OURS, Row, Setup, Trial

Shape = tuple[int, int]
CLASSES, TEST_ROWS, QUERIES = 5, 2000, 100
TITLES = {"svm": "SVM", "knn": "KNN", "mlp": "MLP", "boosted": "boosted trees"}
QUERIED = TITLES | {"naive-bayes": "naive Bayes", "lda": "LDA", "qda": "QDA", "logistic": "logistic regression"}


@cache
def made(shape: Shape) -> tuple[Any, Any, Any, Any]:
    """Rows and classes to train on, and then to test on. Half of the features are mixtures of others."""
    count, dims = shape
    kinds = {"n_informative": dims // 4, "n_redundant": dims // 2, "n_classes": CLASSES, "class_sep": 1.5}
    X, y = make_classification(count + TEST_ROWS, dims, random_state=0, **kinds)
    X = scale(X).astype(np.float32)
    return X[:count], y[:count], X[count:], y[count:]


def unfitted(name: str, shape: Shape, threads: int) -> dict[str, Callable[[], Any]]:
    """By contender, what makes the classifier."""

    def peer(path: str, **settings: Any) -> Callable[[], Any]:
        module, kind = path.rsplit(".", 1)
        return lambda: getattr(import_module(module), kind)(**settings)

    def ours(**settings: Any) -> Callable[[], Any]:
        return partial(groundsense.Classifier, name, calibrate=False, scale=False, n_jobs=threads, **settings)

    def with_intelex(path: str, ours: Any, **settings: Any) -> dict[str, Callable[[], Any]]:
        peers = {"scikit-learn": "sklearn", "intelex": "sklearnex"}
        return {OURS: ours} | {title: peer(f"{module}.{path}", **settings) for title, module in peers.items()}

    svm = {"C": 3.0, "gamma": 1 / shape[1]}
    mlp = {"hidden_layer_sizes": (128,), "max_iter": 30}
    adam = {"batch_size": 128, "learning_rate_init": 0.005, "n_iter_no_change": 30, "random_state": 0}
    trees = {"max_depth": 5, "learning_rate": 0.2}
    # A round of the peers grows a tree for each class, and one of ours a single tree. 400 match the accuracy of 200.
    # Our trees see half of the rows and this share of the features, in 32 bins.
    share = max(0.15, 8 / shape[1])
    sampling = {"max_bin": 32, "subsample": 0.5, "subsample_freq": 1, "colsample_bytree": share, "reg_lambda": 1}
    histograms = {"max_bins": 32, "max_features": share, "l2_regularization": 1, "early_stopping": False}
    gaussian = "sklearn.discriminant_analysis"
    return {
        "svm": with_intelex("svm.SVC", ours(**svm), probability=True, random_state=0, **svm),
        "knn": with_intelex("neighbors.KNeighborsClassifier", ours(n_neighbors=15), n_neighbors=15),
        "mlp": {
            OURS: ours(dropout=0, learning_rate=0.01, **mlp),
            "scikit-learn": peer("sklearn.neural_network.MLPClassifier", **mlp, **adam),
        },
        "boosted": {
            OURS: ours(n_estimators=400, **trees),
            "scikit-learn": peer(
                "sklearn.ensemble.HistGradientBoostingClassifier", max_iter=200, random_state=0, **trees, **histograms
            ),
            "LightGBM": peer(
                "lightgbm.LGBMClassifier", n_estimators=200, n_jobs=threads, verbose=-1, **trees, **sampling
            ),
        },
        "naive-bayes": {OURS: ours(shrinkage=0), "scikit-learn": peer("sklearn.naive_bayes.GaussianNB")},
        "lda": {
            OURS: ours(shrinkage=0.05),
            "scikit-learn": peer(f"{gaussian}.LinearDiscriminantAnalysis", solver="lsqr", shrinkage=0.05),
        },
        "qda": {
            OURS: ours(shrinkage=0.1),
            "scikit-learn": peer(f"{gaussian}.QuadraticDiscriminantAnalysis", reg_param=0.1, tol=0),
        },
        "logistic": with_intelex("linear_model.LogisticRegression", ours(C=0.1), C=0.1),
    }[name]


class Contender:
    """One library's classifier on one input. It is fitted once for all the rows that ask it."""

    def __init__(self, make: Callable[[], Any], shape: Shape) -> None:
        self.make, self.shape, self.model = make, shape, None

    def _fit(self) -> Any:
        self.model = self.make().fit(*made(self.shape)[:2])
        return self.model

    def _fitted(self) -> Any:
        return self._fit() if self.model is None else self.model

    def _accuracy(self, probabilities: Any) -> str:
        return f"{100 * np.mean(np.argmax(probabilities, 1) == made(self.shape)[3]):.1f} %"

    def fit(self) -> Trial:
        self.make()  # imports its library
        rows = made(self.shape)[2]
        return Trial(self._fit, lambda model: self._accuracy(model.predict_proba(rows)))

    def predict(self) -> Trial:
        return Trial(partial(self._fitted().predict_proba, made(self.shape)[2]), self._accuracy)

    def query(self, ask: Callable[[Any], Any] | None = None) -> Trial:
        rows, answer = made(self.shape)[2], ask or self._fitted().predict_proba
        queries = [row[None] for row in rows[:QUERIES]]
        return Trial(lambda: [answer(query) for query in queries], lambda _: self._accuracy(answer(rows)), QUERIES)

    def query_onnx(self, threads: int) -> Trial:
        import onnxruntime
        import skl2onnx

        model, options = self._fitted(), onnxruntime.SessionOptions()
        if type(model).__module__.startswith("lightgbm"):
            from onnxmltools import convert_lightgbm
            from onnxmltools.convert.common.data_types import FloatTensorType

            graph = convert_lightgbm(model, initial_types=[("X", FloatTensorType([None, self.shape[1]]))], zipmap=False)
        else:
            graph = skl2onnx.to_onnx(model, made(self.shape)[0][:1], options={"zipmap": False})
        options.intra_op_num_threads, options.log_severity_level = threads, 3
        session = onnxruntime.InferenceSession(graph.SerializeToString(), options)
        return self.query(lambda rows: session.run(["probabilities"], {"X": rows})[0])


def rows(setup: Setup) -> Iterator[Row]:
    for name, title in QUERIED.items():
        for shape in setup.sizes((1000, 32), (6000, 128)):
            all_ = {who: Contender(make, shape) for who, make in unfitted(name, shape, setup.threads).items()}
            trained = f"{shape[0]} rows of {shape[1]}, {CLASSES} classes"
            if name in TITLES:
                yield Row(f"{title}: fit", trained, {who: own.fit for who, own in all_.items()})
                yield Row(f"{title}: predict {TEST_ROWS}", trained, {who: own.predict for who, own in all_.items()})
            onnx = partial(all_.get("LightGBM", all_["scikit-learn"]).query_onnx, setup.threads)
            queries: dict[str, Callable[[], Trial]] = {who: own.query for who, own in all_.items()}
            yield Row(f"{title}: one query", trained, queries | {"onnxruntime": onnx})
