"""How much accuracy each tool loses when the field differs from the training data."""
