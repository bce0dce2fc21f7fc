"""Type aliases for NumPy arrays of floats, integers and booleans."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
"""A NumPy array of floats, such as coordinates."""
Ints = NDArray[np.intp]
"""A NumPy array of integers, such as indices or labels."""
Mask = NDArray[np.bool_]
"""A NumPy array of booleans."""
