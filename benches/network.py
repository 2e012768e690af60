"""The cost network of `--preset paper`: an epoch beside PyTorch, and a dense map beside onnxruntime."""

import copy
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from . import ground, sets, simulated
from .harness import OURS, Row, Setup, Trial
from .scoring import cost
from .sets import DataSet
from .tools import Array, tool

EPOCHS, BATCH, SEEDS = 50, 32, 5
PATCHES = 128
"""What onnxruntime is given at once. From 16 to 256, it makes little difference."""


def trial(train: Callable[..., Any], error_of: Callable[[Any], float]) -> Trial:
    """One seed's RMSE is off by about 5 %, so the mean of several is given."""

    def accuracy(first: Any) -> str:
        return f"RMSE {np.mean([error_of(train(seed=seed) if seed else first) for seed in range(SEEDS)]):.2f}"

    return Trial(train, accuracy, EPOCHS)


def our_epoch(robot: DataSet, threads: int) -> Trial:
    """The whole job, reading included, over its number of epochs."""
    own = tool(OURS, "cost")
    train = partial(cost.train, own, robot.path, preset="paper", epochs=EPOCHS, threads=threads)
    return trial(train, lambda model: cost.error_of(own, model, robot.path))


def north_up(z: Array, poses: pd.DataFrame, side: int) -> Array:
    """The paper's patches, as groundsense turns them, counted from the height at each pose."""
    patches = ground.patches(z, poses.assign(yaw=0.0), side) - ground.patches(z, poses, 1)
    return np.ascontiguousarray(patches[:, None, ::-1, ::-1], np.float32)


def torch_epoch(robot: DataSet, side: int, threads: int) -> Trial:
    """The same layers, loss, batches and choice of the best epoch, on patches that are already cut."""
    import torch
    from torch import nn

    def samples(listing: Path) -> tuple[Any, Any]:
        drives = ground.drives(listing)
        x = 10 * np.vstack([north_up(ground.heights(file), poses, side) for file, poses in drives])
        return torch.tensor(x), torch.tensor(np.concatenate([poses.cost for _, poses in drives]), dtype=torch.float32)

    torch.set_num_threads(threads)
    (x, y), (test_x, test_y) = samples(robot.path / "train.csv"), samples(robot.path / "test.csv")
    validates = torch.arange(len(y)) // 10 % 10 == 0

    def train(seed: int = 0) -> Any:
        torch.manual_seed(seed)
        convolutions = [nn.Conv2d(1, 8, 3), nn.ReLU(), nn.Conv2d(8, 16, 3), nn.ReLU(), nn.AvgPool2d(side // 2 - 2)]
        network: Any = nn.Sequential(
            *convolutions, nn.Flatten(), nn.Linear(64, 32), nn.ReLU(), nn.Linear(32, 1), nn.Flatten(0)
        )
        network = network.to(memory_format=torch.channels_last)
        nn.init.constant_(network[-2].bias, float(y.mean()))
        adam, best, used = (
            torch.optim.Adam(network.parameters(), 1e-3, fused=True),
            (np.inf, network),
            torch.where(~validates)[0],
        )
        for _ in range(EPOCHS):
            for batch in torch.split(used[torch.randperm(len(used))], BATCH):
                adam.zero_grad()
                (network(x[batch]) / y[batch] - 1).abs().mean().backward()
                adam.step()
            with torch.no_grad():
                if (loss := float((network(x[validates]) / y[validates] - 1).abs().mean())) < best[0]:
                    best = (loss, copy.deepcopy(network))
        return best[1]

    return trial(train, lambda own: cost.rmse(own(test_x).detach().numpy(), test_y.numpy()))


@cache
def model_of(robot: DataSet) -> Any:
    return cost.train(tool(OURS, "cost"), robot.path, preset="paper", epochs=EPOCHS)


field = cache(simulated.field)


def disagreement(robot: DataSet, z: Array, costs: Array) -> str:
    """The most by which a map differs from `cost predict`, at 500 of its passable cells."""
    inner = np.zeros(z.shape, bool)
    inner[10:-10, 10:-10] = True
    cells = np.random.default_rng(0).choice(np.flatnonzero(inner & np.isfinite(costs)), 500)
    one_by_one = tool(OURS, "cost").predict(model_of(robot), z, ground.centres(z).iloc[cells], cell=ground.CELL).cost
    return f"within {abs(costs.ravel()[cells] - one_by_one.to_numpy()).max():.0e}"


def our_map(robot: DataSet, size: int, threads: int) -> Trial:
    """It also cuts the patches, and applies the hard limits."""
    run = partial(tool(OURS, "cost").map, model_of(robot), field(size), cell=ground.CELL, yaw=0, threads=threads)
    return Trial(run, lambda grid: disagreement(robot, field(size), grid.values))


def onnx_map(robot: DataSet, side: int, size: int, threads: int) -> Trial:
    """On patches that are already cut. Each counts from its own height, so they cannot share their sums."""
    from .exported import session

    z, network = field(size), session(bytes(model_of(robot)), threads)
    batches = np.split(north_up(z, ground.centres(z), side), z.size // PATCHES)
    return Trial(
        lambda: np.concatenate([network.run(None, {"heights": batch})[0] for batch in batches]).reshape(z.shape),
        partial(disagreement, robot, z),
    )


def rows(setup: Setup) -> Iterator[Row]:
    robots, threads = setup.sizes(*zip(sets.robots(setup), (8, 16), strict=True)), setup.threads
    for robot, side in robots:
        contenders = {OURS: partial(our_epoch, robot, threads), "PyTorch": partial(torch_epoch, robot, side, threads)}
        yield Row("cost network, an epoch", f"{robot.name}, patches of {side} x {side}", contenders)
    for (robot, side), size in product(robots, setup.sizes(64, 256)):
        ours, onnx = partial(our_map, robot, size, threads), partial(onnx_map, robot, side, size, threads)
        given = f"{size} x {size} cells, patches of {side} x {side}"
        yield Row("cost network, a dense map", given, {OURS: ours, "onnxruntime": onnx})
