"""Simulated bidders: value models, and the instances made of them."""
