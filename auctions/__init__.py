"""Iterative combinatorial auctions: MLHCA, its baselines, payment rules and value models."""

from auctions import presets, sats
from auctions.learning.training import Learner, MixedTraining, Recipe
from auctions.mechanisms.auction import Auction, Mechanism, resume
from auctions.mechanisms.clock_auctions import CCA, MLCCA, MLHCA
from auctions.mechanisms.economies import MainEconomy, RotatingEconomies, SampledEconomies
from auctions.mechanisms.record import Record
from auctions.mechanisms.single_rounds import ProfitMaxBids, RaisedBids
from auctions.networks.network import Layer, Network
from auctions.networks.panel import Panel
from auctions.optimisation.search import Optimiser, Prediction, Search
from auctions.optimisation.winners import determine_winners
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

__all__ = [
    "CCA",
    "MLCCA",
    "MLHCA",
    "Auction",
    "BestBundlesQuery",
    "Bidder",
    "Bids",
    "Clock",
    "DemandQuery",
    "Increment",
    "Instance",
    "Layer",
    "Learner",
    "Limit",
    "MainEconomy",
    "Market",
    "Mechanism",
    "MixedTraining",
    "Network",
    "NextPrice",
    "Optimiser",
    "Optimum",
    "Outcome",
    "Panel",
    "Prediction",
    "PriceRule",
    "ProfitMaxBids",
    "RaisedBids",
    "Recipe",
    "Record",
    "Reports",
    "Result",
    "RotatingEconomies",
    "SampledEconomies",
    "Search",
    "ValueQuery",
    "Winners",
    "answer",
    "determine_winners",
    "part",
    "presets",
    "resume",
    "sats",
    "settle",
    "simulate",
]
