"""Mechanisms as sequences of phases, and the ask/tell loop that runs them."""
