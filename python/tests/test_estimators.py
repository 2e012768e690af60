"""The scikit-learn estimators, against scikit-learn's checks, its answers, and bad input."""

import os
import pickle
import signal
import subprocess
import sys
import threading

import groundsense
import numpy as np
import pandas as pd
import polars as pl
import pytest
from groundsense import BayesFilter, Classifier, SoundFeatures, VibrationFeatures
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils import estimator_checks

NAMES = ["auto", "knn", "pnn", "mlp", "svm", "svm-knn", "naive-bayes", "lda", "qda", "logistic", "boosted"]
AXES = ["ax", "ay", "az", "wx", "wy", "wz"]
X, Y = make_classification(600, 12, n_informative=6, n_classes=3, class_sep=1.5, random_state=0)
pytestmark = pytest.mark.filterwarnings("ignore::groundsense.Notice")


def inherent_failures(estimator):
    checks = ["check_methods_sample_order_invariance", "check_methods_subset_invariance"]
    return dict.fromkeys(checks, "an answer depends on the rows before it") if type(estimator) is BayesFilter else {}


@estimator_checks.parametrize_with_checks(
    [
        *map(Classifier, NAMES),
        Classifier("knn", calibrate=False, scale=False),
        *(features(preset=preset) for features in (VibrationFeatures, SoundFeatures) for preset in (None, "paper")),
        BayesFilter(Classifier("lda")),
    ],
    expected_failed_checks=inherent_failures,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", [Classifier("lda"), VibrationFeatures(), BayesFilter(Classifier("lda"))])
def test_column_names_are_checked(estimator):
    estimator_checks.check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


@pytest.mark.parametrize(
    ("name", "given", "peer", "tolerance"),
    [
        ("knn", {"n_neighbors": 7}, KNeighborsClassifier(7), 1e-6),
        ("lda", {"shrinkage": 0}, LinearDiscriminantAnalysis(solver="lsqr"), 1e-3),
        ("logistic", {"C": 0.05, "max_iter": 300}, LogisticRegression(C=0.05), 0.02),
    ],
)
def test_equal_settings_give_scikit_learns_probabilities(name, given, peer, tolerance):
    ours = Classifier(name, calibrate=False, scale=False, **given).fit(X[:400, :6], Y[:400])
    expected = peer.fit(X[:400, :6], Y[:400]).predict_proba(X[400:, :6])
    np.testing.assert_allclose(ours.predict_proba(X[400:, :6]), expected, atol=tolerance)


@pytest.mark.parametrize("name", ["knn", "svm", "lda"])
def test_unscaled_rows_may_lie_far_from_zero(name):
    near, far = (Classifier(name, scale=False).fit(X + offset, Y).predict(X + offset) for offset in (0, 1e4))
    assert np.mean(near == far) > 0.98


def test_the_svm_answers_as_libsvm():
    ours = Classifier("svm", C=3, gamma=0.05, calibrate=False, scale=False).fit(X[:400], Y[:400])
    assert ours.chosen_ == {"svm": "C=3.00 gamma=0.0500"}
    assert np.mean(ours.predict(X[400:]) == SVC(C=3, gamma=0.05).fit(X[:400], Y[:400]).predict(X[400:])) > 0.96


@pytest.mark.parametrize("name", NAMES)
def test_threads_batches_and_pickles_change_nothing(name):
    one, two = (Classifier(name, n_jobs=jobs).fit(X[:200], Y[:200]) for jobs in (1, 2))
    expected = one.predict_proba(X[200:300])
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(two)).predict_proba(X[200:300]), expected)
    np.testing.assert_array_equal(one.predict_proba(X[200:201]), expected[:1])
    assert one.score(X[200:300], Y[200:300]) > 0.6


def test_every_layout_gives_the_same_answer():
    exact = X.astype(np.float16)
    fitted = Classifier("lda").fit(exact, np.array(["grass", "ice", "sand"])[Y])
    misaligned = np.frombuffer(b"." + exact.astype("f8").tobytes(), "f8", offset=1).reshape(X.shape)
    layouts = [np.asfortranarray(exact, "f4"), exact.astype(">f8"), np.repeat(exact.astype("f8"), 2, 1)[:, ::2]]
    for other in [*layouts, misaligned, exact.astype(np.longdouble), exact.tolist(), pd.DataFrame(exact)]:
        np.testing.assert_array_equal(fitted.predict_proba(other), fitted.predict_proba(exact))
    frame = pl.DataFrame(exact.astype("f4"), schema=list("abcdefghijkl"))
    named = Classifier("lda").fit(frame, pl.Series(["grass", "ice", "sand"])[Y])
    assert list(named.feature_names_in_) == frame.columns
    assert list(named.predict(frame)) == list(fitted.predict(exact))


def test_groups_keep_copies_from_inflating_confidence():
    random = np.random.default_rng(0)
    groups = np.tile(np.arange(60), 5)
    rows, noise = random.normal(size=(60, 5))[groups], random.integers(2, size=60)[groups]
    new = random.normal(size=(200, 5))
    leaky, honest = (Classifier("knn").fit(rows, noise, groups=own).predict_proba(new) for own in (None, groups))
    assert honest.max(1).mean() < 0.7 < leaky.max(1).mean()


def windows(count, seed=0):
    """Shaking at 10 or 30 Hz, with gravity on az."""
    random, classes = np.random.default_rng(seed), np.arange(count) % 2
    tones = np.sin(2 * np.pi * (10 + 20 * classes[:, None]) * np.arange(128) / 100)
    return random.normal(size=(count, 128, 6)) + tones[..., None] + [0, 0, 9.81, 0, 0, 0], classes


def test_a_pipeline_is_tuned_on_windows():
    shaking, classes = windows(80)
    pipeline = make_pipeline(VibrationFeatures(100, AXES), Classifier(calibrate=False))
    grid = {"classifier__name": ["svm", "logistic"], "classifier__C": [1e-6, 1]}
    search = GridSearchCV(pipeline, grid, cv=GroupKFold(2), error_score="raise")
    assert search.fit(shaking, classes, groups=np.arange(80) // 10).score(*windows(40, 1)) == 1


def test_vibration_features_are_what_their_names_say():
    shaking, _ = windows(20)
    channels = ["one", "two", "three", "speed", "vel_left", "vel_right"]
    named = VibrationFeatures(100, channels).set_output(transform="pandas").fit_transform(shaking)
    assert named.columns.is_unique
    np.testing.assert_allclose(named["two_variance"], np.log(shaking[..., 1].var(1)), atol=1e-4)
    np.testing.assert_allclose(named["three_range"], np.log(np.ptp(shaking[..., 2], axis=1)), atol=1e-4)
    low, high = named.filter(like="one_energy").iloc[1::2].mean().idxmax()[11:-2].split("-")
    assert float(low) <= 30 <= float(high)
    paper = VibrationFeatures(preset="paper").fit_transform(shaking[..., 0])
    np.testing.assert_allclose(paper, abs(np.fft.rfft(shaking[..., 0]))[:, :64], atol=1e-3)


def test_order_flatness_and_tilt_of_channels_do_not_matter():
    shaking, _ = windows(20)
    features = VibrationFeatures(100, AXES).fit(shaking)
    expected = features.transform(shaking)
    reversed_ = VibrationFeatures(100, AXES[::-1]).fit_transform(shaking[..., ::-1].reshape(20, -1))
    np.testing.assert_array_equal(reversed_, expected)
    tilt = np.kron(np.eye(2), [[1, 0, 0], [0, 0.8, 0.6], [0, -0.6, 0.8]])
    assert abs(features.transform(shaking @ tilt) - expected).mean() < 0.02


@pytest.mark.parametrize("rate", [8000, 16000, 44100])
def test_sound_features_find_a_tone_at_any_rate_and_gain(rate):
    clips = np.sin(2 * np.pi * 1000 * np.arange(2 * rate) / rate) + np.random.default_rng(0).normal(size=(3, 2 * rate))
    features = SoundFeatures(rate).set_output(transform="pandas").fit(clips)
    named = features.transform(clips)
    assert named.columns.is_unique
    low, high = named.filter(like="level_").mean().idxmax()[6:-2].split("-")
    assert float(low) <= 1000 <= float(high)
    np.testing.assert_array_equal(features.transform(clips[2:]), named[2:])
    np.testing.assert_allclose(features.transform(100 * clips), named, atol=1e-2)
    np.testing.assert_allclose(features.transform((1e8 * clips).astype(np.int32)), named, atol=1e-2)


def drive(seed):
    """Noisy rows of three classes that change every 40."""
    random = np.random.default_rng(seed)
    classes = np.repeat(random.integers(3, size=40), 40)
    return 1.5 * np.eye(3)[classes] + random.normal(size=(len(classes), 3)), classes


def test_the_filter_beats_single_rows_however_it_gets_probabilities():
    (rows, classes), (new, truth), order = drive(0), drive(1), np.argsort(drive(0)[1], kind="stable")
    model = LogisticRegression().fit(rows, classes)
    filters = [
        BayesFilter(LogisticRegression()).fit(rows, classes),
        BayesFilter(Classifier("lda")).fit(rows[order], classes[order], groups=np.arange(1600) // 100),
        BayesFilter(FrozenEstimator(model)).fit(rows, classes),
        BayesFilter(model.predict_proba).fit(rows),
    ]
    assert all(own.score(new, truth) > model.score(new, truth) + 0.1 for own in filters)
    names = np.array(["sand", "ice", "grass"])
    bare = BayesFilter(classes=names).fit(model.predict_proba(rows), names[classes])
    np.testing.assert_array_equal(bare.predict(model.predict_proba(new)), names[filters[2].predict(new)])


def test_the_filter_follows_its_equation_in_batch_and_in_steps():
    evidence = np.random.default_rng(0).dirichlet([2, 2], 50)
    fitted = BayesFilter(stay=(0.9, 0.9)).fit(evidence)
    beliefs, belief, stream = fitted.predict_proba(evidence), np.full(2, 0.5), fitted.stream()
    for row, answer in zip(evidence, beliefs, strict=True):
        belief = (row + 1e-4) * (0.9 * belief + 0.1 * belief[::-1])
        belief /= belief.sum()
        np.testing.assert_allclose(answer, belief, atol=1e-4)
        stream = pickle.loads(pickle.dumps(stream))
        np.testing.assert_array_equal(stream.step(row), answer)
    apart = fitted.predict_proba(evidence, groups=["a"] * 20 + ["b"] * 30)
    np.testing.assert_array_equal(apart[20:], fitted.predict_proba(evidence[20:]))


@pytest.mark.parametrize(
    ("estimator", "arguments", "cause"),
    [
        (Classifier("forest"), (X, Y), "no classifier is named"),
        (Classifier("svm", C=0), (X, Y), "C must be from"),
        (Classifier("mlp", hidden_layer_sizes=(8, 8)), (X, Y), "one whole number"),
        (Classifier("mlp", hidden_layer_sizes=10**12), (X, Y), "hidden_layer_sizes must be from"),
        (Classifier("lda"), (X * 1e300, Y), "infinity"),
        (Classifier("lda"), (np.where(X[7, 3] == X, np.nan, X), Y), "NaN, first in row 7, column 3"),
        (Classifier("lda"), (X, Y[1:]), "y has 599"),
        (Classifier("lda"), (X, Y, Y[1:]), "groups has 599"),
        (Classifier("lda"), (X, np.arange(600) % 65), "65 classes"),
        (Classifier("lda"), (X[:3], ["a", None, "b"]), "missing labels"),
        (Classifier("lda"), (X[:3], [0, 1, 0], ["a", None, "b"]), "groups has missing values, first in row 1"),
        (Classifier("qda"), (np.ones((3, 100_000)), [0, 1, 0]), "100000 features"),
        (VibrationFeatures(channels=AXES), (np.ones((2, 6, 128)),), "shape"),
        (VibrationFeatures(channels=5), (X,), "no whole number of frames"),
        (VibrationFeatures(channels=["ax", "accel_x"]), (X,), "more than one"),
        (VibrationFeatures(), (np.ones((2, 5000)),), "the most is 4096"),
        (SoundFeatures(rate=100), (X,), "the rate must be"),
        (BayesFilter(), (X,), "softmax"),
        (BayesFilter(), (np.eye(3), ["a", "b", "a"]), "do not match the labels"),
    ],
)
def test_bad_input_names_its_cause(estimator, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        estimator.fit(*arguments)


@pytest.mark.parametrize("name", NAMES)
def test_odd_rows_give_probabilities(name):
    for rows, classes in [
        (np.zeros((9, 3)), Y[:9]),
        (X[:2], [0, 1]),
        (X[:30] * 1e37, Y[:30]),
        (X[:30] * 1e-30, Y[:30]),
    ]:
        np.testing.assert_allclose(Classifier(name).fit(rows, classes).predict_proba(-rows).sum(1), 1)


def test_short_windows_give_a_warning():
    with pytest.warns(groundsense.Notice, match="repeated"):
        VibrationFeatures().fit(X[:, :5])


@pytest.mark.parametrize("estimator", [Classifier("svm"), VibrationFeatures(), BayesFilter(LogisticRegression())])
def test_a_damaged_pickle_is_refused(estimator):
    fitted = clone(estimator).fit(X, Y)
    saved, (inner,) = bytearray(pickle.dumps(fitted)), fitted._fitted.__getnewargs__()
    saved[saved.index(inner) + len(inner) // 2] ^= 1
    with pytest.raises(ValueError, match="damaged"):
        pickle.loads(saved)


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal")
def test_ctrl_c_stops_a_fit_that_would_take_hours():
    endless = Classifier("mlp", hidden_layer_sizes=1024, max_iter=10**6)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        endless.fit(X, Y)
    signal.signal(signal.SIGINT, before)
    assert endless.set_params(max_iter=2).fit(X, Y).n_iter_ == 2


def test_scikit_learn_is_imported_only_when_needed():
    code = "import sys, groundsense; assert 'sklearn' not in sys.modules; groundsense.Classifier"
    subprocess.run([sys.executable, "-c", code], check=True)
