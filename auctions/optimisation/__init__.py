"""Exact solvers for winners and payments, and search for choosing questions."""
