"""Times groundsense beside its peers, and scores both. docs/benchmarks/speed.md gives the method."""
