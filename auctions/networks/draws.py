"""Random numbers for kernels, from a counter that lives in a register (SplitMix64)."""

import numpy as np

from _bidlab.jit import inlined


def new_seed(rng: np.random.Generator) -> int:
    """Draw the counter's start."""
    return int(rng.integers(2**62))


@inlined
def scramble(counter: int) -> np.uint64:
    """Return 64 random bits for each value of the counter."""
    bits = np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def below(counter: int, bound: int) -> int:
    """Return a whole number in [0, bound), for a bound under 2**31."""
    return np.int64(scramble(counter) >> np.uint64(32)) * bound >> 32  # type: ignore[return-value]


@inlined
def uniform(counter: int) -> float:
    """Return a number in (0, 1)."""
    return (below(counter, 1 << 30) + 0.5) / (1 << 30)


@inlined
def branch(counter: int) -> int:
    """Return the start of another, unrelated counter."""
    return np.int64(scramble(counter) >> np.uint64(2))  # type: ignore[return-value]
