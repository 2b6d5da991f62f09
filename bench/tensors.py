"""The arrays that models take and give, and what it means for two of them to agree."""

import numpy as np
from numpy.typing import NDArray

type Shape = tuple[int, ...]
type Tensor = NDArray[np.float32]

TOLERANCE = 1e-4  # The largest relative error at which two engines agree.

# With weights and activations in f16, PyTorch and Inlay both end about 0.001 from f32.
F16_TOLERANCE = 0.01

# In int8, a sum that rounds the other way moves a whole step, and the layers after it spread that.
# Sound engines end up to 0.015 apart on the suite, which is less than quantising it costs.
INT8_TOLERANCE = 0.03


def relative_error(actual: Tensor, expected: Tensor) -> float:
    """The norm of the difference, over the norm of what is expected."""
    if actual.shape != expected.shape:
        raise ValueError(f"the shape is {actual.shape}, but {expected.shape} is expected")
    exact = expected.astype(np.float64)
    return float(np.linalg.norm(actual - exact) / np.linalg.norm(exact))
