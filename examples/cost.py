"""Teach a new robot from another's model, and plan for it. Run it in the folder of `groundsense demo`."""

import groundsense as gs
import numpy as np
import pandas as pd

field = gs.Grid.load("robots/field.tif")
rover = gs.cost.train("robots/rover.csv", map=field, cost="velocity", footprint=(0.9, 0.6))

trail = pd.read_csv("robots/walker.csv")
walker = gs.cost.train(trail, map=field, cost="velocity", footprint=(0.5, 0.4), teacher=rover)

costs = gs.cost.map(walker, field)
print(f"median cost {np.nanmedian(costs):.2f}; {np.isinf(costs).mean():.1%} is impassable")

route = gs.plan(field, (trail.x.iloc[0], trail.y.iloc[0]), (trail.x.iloc[-1], trail.y.iloc[-1]), model=walker)
print(route, route.path.tail(3), sep="\n")
