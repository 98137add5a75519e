"""Turning a uniform number into an action. The numbers are drawn outside the kernels."""

from _bidlab.jit import kernel
from multiscale.checks import Floats, Indices

_BLOCK = 32


@kernel(fastmath={"reassoc"}, allocates=False)
def draw(p: Floats, uniform: float) -> int:
    """Return the action at which the cumulative probability passes `uniform`."""
    start = 0
    while start + _BLOCK < p.size:  # a block's sum vectorises; a running sum does not
        mass = 0.0
        for i in range(_BLOCK):
            mass += p[start + i]
        if uniform < mass:
            break
        uniform -= mass
        start += _BLOCK
    for arm in range(start, p.size):
        uniform -= p[arm]
        if uniform < 0:
            return arm
    arm = p.size - 1
    while arm > 0 and p[arm] == 0:  # p summed to a hair less than `uniform`
        arm -= 1
    return arm


@kernel(allocates=False)
def draw_each(played: Floats, uniforms: Floats, arms: Indices) -> None:
    """Write one draw from each row of `played` to `arms`."""
    for t in range(uniforms.size):
        arms[t] = draw(played[t], uniforms[t])


@kernel(allocates=False)
def draw_mixed(p: Floats, exploration: Floats, gamma: float, uniform: float) -> tuple[int, float]:
    """Draw from (1 - gamma) p + gamma exploration; return the action and its probability."""
    if uniform < gamma:
        arm = draw(exploration, uniform / gamma)
    else:
        arm = draw(p, (uniform - gamma) / (1 - gamma))
    return arm, (1 - gamma) * p[arm] + gamma * exploration[arm]
