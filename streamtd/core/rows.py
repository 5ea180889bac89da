"""Carrying rows over to another layout."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def widened(rows: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    """Fields go by name. A new one is zero."""
    wider = np.zeros(len(rows), dtype)
    for name in set(rows.dtype.names or ()) & set(dtype.names or ()):
        wider[name] = rows[name]
    return wider
