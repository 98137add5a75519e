"""The bidlab command, and the experiments, sweeps and reports behind it."""
