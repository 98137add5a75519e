"""Iterative combinatorial auctions: MLHCA, its baselines, payment rules and value models."""
