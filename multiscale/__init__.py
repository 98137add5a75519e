"""Multi-scale online learning and online pricing."""

from multiscale.learners.msmw import MSMW, Prod, prod_step
from multiscale.priors import scaled_prior
from multiscale.projection import project

__all__ = ["MSMW", "Prod", "prod_step", "project", "scaled_prior"]
