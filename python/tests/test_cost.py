import json

import groundsense as gs
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

MODEL, FIELD = "robots/rover.model", "robots/field.tif"


def test_a_route_is_the_hand_worked_one_in_any_layout():
    costs = np.array([[1, 1, 1], [1, np.inf, 5]])
    for array in [costs, np.asfortranarray(costs), np.ma.masked_invalid(costs), costs[:, ::-1].copy()[:, ::-1]]:
        route = gs.plan(array, (0.25, 0.25), (1.25, 0.75), cell=0.5)
        assert route.cost == pytest.approx(0.5 + 0.5 * 2**0.5) and list(route.path.x) == [0.25, 0.75, 1.25]
    assert route._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(ValueError, match="cell="):
        gs.plan(costs, (0, 0), (1, 1))


def test_frames_and_grids_train_the_model_that_files_do(demo):
    trail, field = pd.read_csv("robots/rover.csv"), gs.Grid.load(FIELD)
    options = {"cost": "velocity", "footprint": (0.9, 0.6), "epochs": 3}
    expected = gs.cost.train("robots/rover.csv", map=FIELD, **options)
    assert gs.cost.train(trail, map=field, **options) == expected
    assert gs.cost.train([{"file": trail, "map": field}], **options) == expected
    student = gs.cost.train("robots/walker.csv", map=field, teacher=[expected, MODEL], **options)
    assert len(student.summary["held_out"]["teachers"]) == 2


def test_predictions_maps_and_routes_are_the_commands(demo, command, tmp_path):
    field, poses = gs.Grid.load(FIELD), pd.read_csv("robots/rover.csv")[["x", "y", "yaw"]][::50]
    poses.to_csv(tmp_path / "poses.csv", index=False)
    expected = command.rows("cost", "predict", MODEL, FIELD, tmp_path / "poses.csv")
    assert_frame_equal(gs.cost.predict(MODEL, field, poses.to_numpy()), expected, atol=1e-4)
    command("cost", "map", MODEL, FIELD, "-o", tmp_path / "costs.tif", "--yaw", "-1")
    costs = gs.cost.map(gs.Model.load(MODEL), field.values, cell=field.cell, yaw=-1, uncertainty=True)
    np.testing.assert_array_equal(costs, gs.Grid.load(tmp_path / "costs.tif"))
    assert np.nanmin(costs.uncertainty) > 0
    costs.save(tmp_path / "nav2.yaml")
    assert "mode: raw" in (tmp_path / "nav2.yaml").read_text()
    start, goal = (tuple(poses.iloc[at, :2]) for at in (0, 1))
    words = [f"--from={start[0]},{start[1]}", f"--to={goal[0]},{goal[1]}", "--model", MODEL, "--json"]
    assert gs.plan(field, start, goal, model=MODEL).cost == json.loads(command("plan", FIELD, *words))["cost"]


def test_points_become_a_map_that_keeps_its_place(tmp_path):
    x, y = np.mgrid[0:100, 0:50].reshape(2, -1) * 0.02 + 0.01
    points = np.column_stack([x + 500_000, y + 6_000_000, 0.1 * x])
    for cloud in [points, pd.DataFrame(points, columns=["X", "Y", "Z"]), [points[:2000], points[2000:]]]:
        grid = gs.map.build(cloud, cell=0.1)
        assert grid.origin == pytest.approx((500_000, 6_000_000), abs=1e-6)
        np.testing.assert_allclose(grid.values, np.tile(0.005 + 0.01 * np.arange(20), (10, 1)), atol=1e-4)
    grid.save(tmp_path / "map.tif")
    assert gs.Grid.load(tmp_path / "map.tif").origin == grid.origin
