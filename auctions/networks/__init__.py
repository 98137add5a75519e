"""Monotone value networks (mMVNNs), and the compiled arithmetic that evaluates them."""
