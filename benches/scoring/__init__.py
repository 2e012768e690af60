"""Scores groundsense and its peer pipelines alike. A `tool` is the module of either, such as `groundsense.terrain`."""
