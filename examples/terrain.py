"""Train on runs in memory, score the model, and follow a drive live. Run it in the folder of `groundsense demo`."""

from pathlib import Path

import groundsense as gs
import pandas as pd

runs = {folder.name: [pd.read_csv(run) for run in sorted(folder.iterdir())] for folder in Path("logs").iterdir()}
model = gs.terrain.train(runs)

drive = pd.read_csv("drive.csv")
print(gs.terrain.evaluate(drive, model=model))

tracker, ground = gs.terrain.Tracker(model), None
for _, second in drive.groupby(drive.time // 1):
    for answer in tracker.push(second):
        if answer.label != ground and answer.confidence > 0.9:
            ground = answer.label
            print(f"{answer.end:6.2f} s  {ground}")
