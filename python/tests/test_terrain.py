import pickle
from pathlib import Path

import groundsense as gs
import numpy as np
import pandas as pd
import polars as pl
import pytest
from pandas.testing import assert_frame_equal


def answers(data, **options):
    return gs.terrain.classify("terrain.model", data, **options).drop(columns="file")


def test_rows_and_models_are_the_commands(demo, command, tmp_path):
    rows = gs.terrain.classify("terrain.model", "drive.csv", output=tmp_path / "rows.csv")
    assert_frame_equal(rows, command.rows("terrain", "classify", "terrain.model", "drive.csv"), atol=2e-6)
    assert_frame_equal(rows, pd.read_csv(tmp_path / "rows.csv"), atol=2e-6)
    command("terrain", "train", "logs", "-o", tmp_path / "lda.model", "--classifier", "lda", "--hop", "0.5")
    model = gs.terrain.train("logs", classifier="lda", hop=0.5)
    assert model == gs.Model.load(tmp_path / "lda.model") == pickle.loads(pickle.dumps(model))
    assert model.classes == ["asphalt", "grass", "gravel", "sand"] and "suspects" in model.training


def test_frames_and_arrays_of_any_layout_answer_as_the_file_does(demo):
    frame, expected = pd.read_csv("drive.csv"), answers("drive.csv")
    array = frame.drop(columns="label").to_numpy()
    unaligned = np.ndarray(array.shape, array.dtype, bytearray(array.nbytes + 1), offset=1)
    unaligned[:] = array
    for data in [
        frame,
        pl.read_csv("drive.csv"),
        frame[frame.columns[::-1]].rename(columns={"az": "Acceleration z (m/s^2)"}).set_index("time"),
        frame.convert_dtypes(),
        frame.set_index(pd.to_timedelta((frame.time * 1000).round(), unit="ms").rename(None)).drop(columns="time"),
        frame.drop(columns="label").to_records(index=False),
        np.ascontiguousarray(array),
        np.asfortranarray(array),
        np.repeat(array, 2, axis=0)[::2],
        array.astype(">f8"),
        array.astype(np.longdouble),
        unaligned,
        array.tolist(),
    ]:
        assert_frame_equal(answers(data), expected, atol=1e-5)
    assert_frame_equal(answers(array[:, 1:].astype(np.float32), rate=100), expected, atol=1e-5)
    assert (answers(array[:, 1:].astype(np.float16), rate=100).label == expected.label).mean() > 0.97


def test_dates_keep_their_zone(demo):
    frame = pd.read_csv("drive.csv")
    frame["time"] = pd.Timestamp("2024-05-14T10:00+02:00") + pd.to_timedelta((frame.time * 1000).round(), unit="ms")
    polars = pl.read_csv("drive.csv").with_columns(
        time=pl.Series(frame.time.dt.tz_convert(None).to_numpy("datetime64[ns]")).dt.convert_time_zone("Asia/Tokyo")
    )
    assert answers(frame).start[0] == answers(polars).start[0] == pytest.approx(1_715_673_600, abs=1e-4)


def test_a_dictionary_a_manifest_and_label_columns_train_as_folders_do(demo):
    files = {folder.name: sorted(folder.iterdir()) for folder in sorted((demo / "logs").iterdir())}
    runs = {label: [pd.read_csv(path) for path in own] for label, own in files.items()}
    expected = gs.terrain.classify(gs.terrain.train("logs", classifier="lda"), "drive.csv")
    for data in [
        runs,
        {label: [run.to_numpy() for run in own] for label, own in runs.items()},
        [run.assign(label=label) for label, own in runs.items() for run in own],
        [{"file": run, "label": label} for label, own in runs.items() for run in own],
        pd.DataFrame([{"file": path, "label": label} for label, own in files.items() for path in own]),
    ]:
        assert_frame_equal(gs.terrain.classify(gs.terrain.train(data, classifier="lda"), "drive.csv"), expected)


@pytest.mark.parametrize("block", [1, 37, 10**6])
def test_a_tracker_answers_as_classify_does_in_any_blocks(demo, block):
    frame, tracker = pd.read_csv("drive.csv"), gs.terrain.Tracker("terrain.model")
    values, times = frame[["ax", "ay", "az", "wx", "wy", "wz"]].to_numpy(), frame.time.to_numpy()
    found = [a for at in range(0, len(frame), block) for a in tracker.push(values[at:][:block], times[at:][:block])]
    columns = ["start", "end", "label", "confidence", "raw_label", "status"]
    assert_frame_equal(pd.DataFrame(found + tracker.finish())[columns], answers("drive.csv")[columns], atol=1e-5)


def test_reports_have_figures_tables_and_a_page_that_stays_text(demo, tmp_path):
    data = {"<b>": sorted((demo / "logs/sand").iterdir()), "road": sorted((demo / "logs/asphalt").iterdir())}
    report = gs.terrain.evaluate(data, classifier="lda")
    assert report["filtered"]["accuracy"] > 0.9 and "accuracy %" in repr(report)
    assert "<svg" in report.page and "<b>" not in report.page and report._repr_html_().startswith("<iframe sandbox")
    report.save(tmp_path / "page.html")
    assert (tmp_path / "page.html").read_text() == report.page
    assert len(gs.terrain.segment(pd.read_csv("drive.csv").drop(columns="label"))["groups"]) > 1
    assert gs.inspect(pd.read_csv("drive.csv"))["streams"][0]["rate_hz"] == pytest.approx(100)


def test_read_gives_a_bags_axes_as_the_table_that_it_was_written_from():
    tests = Path(__file__).parents[2] / "crates/formats/tests"
    table, bag = pd.read_csv(tests / "tables/drive.csv"), gs.read(tests / "bags/drive.bag")
    assert_frame_equal(bag.assign(time=bag.time - bag.time[0]), table, check_dtype=False, atol=1e-5)
    assert list(gs.read(tests / "tables/drive.csv", channels="wz")) == ["time", "wz"]
