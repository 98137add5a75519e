"""The generator of `java.util.Random`, from which SATS draws its instances."""

# Java's specification fixes these, and the widths in bits of each kind of draw below.
_MULTIPLIER, _INCREMENT, _STATE_BITS = 25214903917, 11, 48
_MASK = 2**_STATE_BITS - 1


class JavaRandom:
    """A 48-bit linear congruential generator that repeats Java's draws bit for bit."""

    __slots__ = ("_state",)

    def __init__(self, seed: int) -> None:
        self._state = (seed ^ _MULTIPLIER) & _MASK

    def _bits(self, count: int) -> int:
        self._state = (_MULTIPLIER * self._state + _INCREMENT) & _MASK
        return self._state >> (_STATE_BITS - count)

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
