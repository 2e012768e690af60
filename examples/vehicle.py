"""Train on clips, and count a recording by class and minute. Run it in the folder of `groundsense demo`."""

from pathlib import Path

import groundsense as gs

model = gs.vehicle.train("roadside/clips")
recordings = sorted(Path("roadside").glob("*.wav"))

vehicles = gs.vehicle.count(recordings, model=model, zone="UTC")
print(vehicles.groupby(["label", "direction"]).size())

print(gs.vehicle.count(recordings, model=model, zone="UTC", interval="1m"))
