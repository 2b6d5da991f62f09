"""The benchmark: Inlay beside its peers. docs/benchmark.md gives the method."""

import os

# Both are read when their library is imported, so they are set before anything else happens.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # NumPy's idle threads would spin beside the engine's.
