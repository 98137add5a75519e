"""exp and log1p without branches or library calls, so that loops over actions vectorise."""

import math

import numpy as np

from _bidlab.jit import kernel

_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10
_ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest integer in the low bits
_EXP_SERIES = tuple(1 / math.factorial(n) for n in range(13, -1, -1))
_ATANH_SERIES = tuple(2 / n for n in range(21, 0, -2))
_SQRT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
# Subnormals are slow. A weight that is cut off must not matter, with ranges 1e200 apart.
_LEAST, _MOST = -550.0, 300.0


# Only `contract`: reassociation would cancel the rounding constant.
@kernel(fastmath={"contract"}, inline=True, allocates=False)
def exp(x: float) -> float:
    """Return e^x, but 0 below -550 and e^300 above 300."""
    clamped = min(max(x, _LEAST), _MOST)
    rounded = clamped * (1 / math.log(2)) + _ROUNDER
    twos = rounded - _ROUNDER
    rest = clamped - twos * _LN2_HIGH - twos * _LN2_LOW
    series = 0.0
    for coefficient in _EXP_SERIES:
        series = series * rest + coefficient
    power = np.int64((np.float64(rounded).view(np.int64) + 1023) << 52).view(np.float64)
    return series * power if x > _LEAST else 0.0


@kernel(fastmath={"contract"}, inline=True, allocates=False)
def log1p(x: float) -> float:
    """Return ln(1 + x) for finite x > -1."""
    bits = np.float64(1 + x).view(np.int64)
    twos = (bits - _SQRT_HALF_BITS) >> 52
    rest = x if twos == 0 else np.int64(bits - (twos << 52)).view(np.float64) - 1
    ratio = rest / (2 + rest)
    series = 0.0
    for coefficient in _ATANH_SERIES:
        series = series * (ratio * ratio) + coefficient
    return twos * math.log(2) + series * ratio
