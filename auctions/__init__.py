"""Iterative combinatorial auctions: MLHCA, its baselines, payment rules and value models."""

from auctions import conduct, domains, presets, sats
from auctions.learning.exact import ExactTraining
from auctions.learning.optimism import OptimisticTraining
from auctions.learning.optimistic_recipe import OptimisticRecipe
from auctions.learning.training import MixedTraining, Recipe, Training
from auctions.mechanisms.activity import (
    GARP,
    FinalCap,
    IntermediateCap,
    Points,
    RelativeCap,
    RevealedPreference,
)
from auctions.mechanisms.adaptive_rounds import AdaptiveRounds
from auctions.mechanisms.auction import Auction, Mechanism, resume
from auctions.mechanisms.clock_auctions import CCA, MLCCA
from auctions.mechanisms.composed import Composed
from auctions.mechanisms.demand_rounds import DemandRounds
from auctions.mechanisms.economies import (
    BalancedEconomies,
    MainEconomy,
    RotatingEconomies,
    SampledEconomies,
)
from auctions.mechanisms.hybrid import MLHCA
from auctions.mechanisms.named_rounds import NamedBundles
from auctions.mechanisms.phase import Phase, Turn
from auctions.mechanisms.random_rounds import RandomValues
from auctions.mechanisms.record import Record
from auctions.mechanisms.single_rounds import BridgeBid, ProfitMaxBids, RaisedBids, RivalBids
from auctions.mechanisms.value_auctions import BOCA, MLCA, RandomSearch
from auctions.mechanisms.value_rounds import ValueRounds
from auctions.networks.network import Layer, Network
from auctions.networks.panel import Panel
from auctions.optimisers.enumeration import Enumeration
from auctions.optimisers.milp import Milp, TimeLimitWarning
from auctions.optimisers.search import Optimiser, Prediction, Search
from auctions.payments import settle
from auctions.prices.clearing import PredictedClearing
from auctions.prices.increment import Increment
from auctions.prices.nextprice import NextPrice
from auctions.prices.rule import Clock, PriceRule
from auctions.prices.scatter import Scatter
from auctions.simulation import Result, answer, simulate
from auctions.values.instance import Bidder, Instance, Optimum
from auctions.vocabulary.bids import Bids, Outcome, Winners
from auctions.vocabulary.market import Limit, Market
from auctions.vocabulary.parts import part
from auctions.vocabulary.queries import BestBundlesQuery, DemandQuery, ValueQuery
from auctions.vocabulary.reports import Reports
from auctions.winners.determination import Determination, determine_winners, search_winners

__all__ = [
    "BOCA",
    "CCA",
    "GARP",
    "MLCA",
    "MLCCA",
    "MLHCA",
    "AdaptiveRounds",
    "Auction",
    "BalancedEconomies",
    "BestBundlesQuery",
    "Bidder",
    "Bids",
    "BridgeBid",
    "Clock",
    "Composed",
    "DemandQuery",
    "DemandRounds",
    "Determination",
    "Enumeration",
    "ExactTraining",
    "FinalCap",
    "Increment",
    "Instance",
    "IntermediateCap",
    "Layer",
    "Limit",
    "MainEconomy",
    "Market",
    "Mechanism",
    "Milp",
    "MixedTraining",
    "NamedBundles",
    "Network",
    "NextPrice",
    "Optimiser",
    "OptimisticRecipe",
    "OptimisticTraining",
    "Optimum",
    "Outcome",
    "Panel",
    "Phase",
    "Points",
    "PredictedClearing",
    "Prediction",
    "PriceRule",
    "ProfitMaxBids",
    "RaisedBids",
    "RandomSearch",
    "RandomValues",
    "Recipe",
    "Record",
    "RelativeCap",
    "Reports",
    "Result",
    "RevealedPreference",
    "RivalBids",
    "RotatingEconomies",
    "SampledEconomies",
    "Scatter",
    "Search",
    "TimeLimitWarning",
    "Training",
    "Turn",
    "ValueQuery",
    "ValueRounds",
    "Winners",
    "answer",
    "conduct",
    "determine_winners",
    "domains",
    "part",
    "presets",
    "resume",
    "sats",
    "search_winners",
    "settle",
    "simulate",
]
