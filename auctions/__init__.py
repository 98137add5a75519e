"""Iterative combinatorial auctions: MLHCA, its baselines, payment rules and value models."""

from auctions import conduct, domains, presets, sats
from auctions.learning.exact import ExactTraining
from auctions.learning.optimism import OptimisticRecipe, OptimisticTraining
from auctions.learning.training import Learner, MixedTraining, Recipe
from auctions.mechanisms.activity import (
    GARP,
    FinalCap,
    IntermediateCap,
    Points,
    RelativeCap,
    RevealedPreference,
)
from auctions.mechanisms.auction import Auction, Mechanism, resume
from auctions.mechanisms.clock_auctions import CCA, MLCCA, MLHCA
from auctions.mechanisms.economies import (
    BalancedEconomies,
    MainEconomy,
    RotatingEconomies,
    SampledEconomies,
)
from auctions.mechanisms.record import Record
from auctions.mechanisms.single_rounds import ProfitMaxBids, RaisedBids
from auctions.mechanisms.value_auctions import BOCA, MLCA, RandomSearch
from auctions.networks.network import Layer, Network
from auctions.networks.panel import Panel
from auctions.optimisers.enumeration import Enumeration
from auctions.optimisers.milp import Milp, TimeLimitWarning
from auctions.optimisers.search import Optimiser, Prediction, Search
from auctions.payments import settle
from auctions.prices.increment import Increment
from auctions.prices.nextprice import NextPrice
from auctions.prices.rule import Clock, PriceRule
from auctions.simulation import Result, answer, simulate
from auctions.values.instance import Bidder, Instance, Optimum
from auctions.vocabulary.bids import Bids, Outcome, Winners
from auctions.vocabulary.market import Limit, Market
from auctions.vocabulary.parts import part
from auctions.vocabulary.queries import BestBundlesQuery, DemandQuery, ValueQuery
from auctions.vocabulary.reports import Reports
from auctions.winners.determination import determine_winners

__all__ = [
    "BOCA",
    "CCA",
    "GARP",
    "MLCA",
    "MLCCA",
    "MLHCA",
    "Auction",
    "BalancedEconomies",
    "BestBundlesQuery",
    "Bidder",
    "Bids",
    "Clock",
    "DemandQuery",
    "Enumeration",
    "ExactTraining",
    "FinalCap",
    "Increment",
    "Instance",
    "IntermediateCap",
    "Layer",
    "Learner",
    "Limit",
    "MainEconomy",
    "Market",
    "Mechanism",
    "Milp",
    "MixedTraining",
    "Network",
    "NextPrice",
    "Optimiser",
    "OptimisticRecipe",
    "OptimisticTraining",
    "Optimum",
    "Outcome",
    "Panel",
    "Points",
    "Prediction",
    "PriceRule",
    "ProfitMaxBids",
    "RaisedBids",
    "RandomSearch",
    "Recipe",
    "Record",
    "RelativeCap",
    "Reports",
    "Result",
    "RevealedPreference",
    "RotatingEconomies",
    "SampledEconomies",
    "Search",
    "TimeLimitWarning",
    "ValueQuery",
    "Winners",
    "answer",
    "conduct",
    "determine_winners",
    "domains",
    "part",
    "presets",
    "resume",
    "sats",
    "settle",
    "simulate",
]
