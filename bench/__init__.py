"""The benchmark: Inlay beside its peers. docs/benchmark.md gives the method."""
