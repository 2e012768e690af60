"""Times groundsense beside its peers, and scores both. docs/benchmarks.md gives the method."""
