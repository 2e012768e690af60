"""The peers of the whole jobs: the best pipelines found on numpy, scikit-learn and LightGBM.

Each module has the functions of its namesake in groundsense, so one scorer measures both. They read clean files only.
"""
