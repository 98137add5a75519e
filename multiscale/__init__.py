"""Multi-scale online learning and online pricing."""

from multiscale import adversaries, scenarios, values
from multiscale.learners.anytime import AnytimeBandit, AnytimeProd
from multiscale.learners.bandit import BanditMSMW
from multiscale.learners.base import Bandit, Choice, FullInformation
from multiscale.learners.baselines import UCB1, Exp3, Hedge, Thompson
from multiscale.learners.leader import BlumHartline, FollowTheLeader, GuardedLeader
from multiscale.learners.msmw import MSMW, Prod, prod_step
from multiscale.learners.msmwc import MsMwC
from multiscale.pricing.controls import OutOfStock
from multiscale.pricing.discounted import DiscountedThompson, DiscountedUCB
from multiscale.pricing.estimate import Curve, Effect, Estimate
from multiscale.pricing.fit import DemandFit, fit_demand
from multiscale.pricing.guarded_demand import GuardedDemand
from multiscale.pricing.hindsight import best_fixed_price, convergence_rounds
from multiscale.pricing.menu import Menu
from multiscale.pricing.multibuyer import MultiBuyerAuction, online_to_offline
from multiscale.pricing.posted import PostedPricer
from multiscale.pricing.pricers import AuctionPricer, Offer
from multiscale.pricing.seller import Sales
from multiscale.priors import scaled_prior
from multiscale.projection import project
from multiscale.regret import Regret, measure_regret

__all__ = [
    "MSMW",
    "UCB1",
    "AnytimeBandit",
    "AnytimeProd",
    "AuctionPricer",
    "Bandit",
    "BanditMSMW",
    "BlumHartline",
    "Choice",
    "Curve",
    "DemandFit",
    "DiscountedThompson",
    "DiscountedUCB",
    "Effect",
    "Estimate",
    "Exp3",
    "FollowTheLeader",
    "FullInformation",
    "GuardedDemand",
    "GuardedLeader",
    "Hedge",
    "Menu",
    "MsMwC",
    "MultiBuyerAuction",
    "Offer",
    "OutOfStock",
    "PostedPricer",
    "Prod",
    "Regret",
    "Sales",
    "Thompson",
    "adversaries",
    "best_fixed_price",
    "convergence_rounds",
    "fit_demand",
    "measure_regret",
    "online_to_offline",
    "prod_step",
    "project",
    "scaled_prior",
    "scenarios",
    "values",
]
