"""Demand and welfare over networks: they choose the questions, never the winners."""
