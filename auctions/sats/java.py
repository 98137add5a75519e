"""The generator of `java.util.Random`, from which SATS draws its instances."""

_MULTIPLIER = 25214903917
_MASK = 2**48 - 1


class JavaRandom:
    """A 48-bit linear congruential generator that repeats Java's draws bit for bit.

    Examples
    --------
    >>> JavaRandom(1).uniform(0, 1)
    0.7308781907032909
    """

    __slots__ = ("_state",)

    def __init__(self, seed: int) -> None:
        self._state = (seed ^ _MULTIPLIER) & _MASK

    def _bits(self, count: int) -> int:
        self._state = (_MULTIPLIER * self._state + 11) & _MASK
        return self._state >> (48 - count)

    def child(self) -> "JavaRandom":
        """Return a generator seeded with Java's ``nextLong()``."""
        high, low = self._bits(32), self._bits(32)
        signed_low = low - (low >> 31 << 32)
        return JavaRandom((high << 32) + signed_low)

    def uniform(self, low: float, high: float) -> float:
        """Draw a real number from `low` up to `high`."""
        return ((self._bits(26) << 27) + self._bits(27)) * 2.0**-53 * (high - low) + low

    def below(self, bound: int) -> int:
        """Draw a whole number from 0 to ``bound - 1``. Even a bound of 1 advances the state."""
        if bound.bit_count() == 1:
            return bound * self._bits(31) >> 31
        while True:
            draw = self._bits(31)
            if draw - draw % bound + bound <= 2**31:
                return draw % bound
