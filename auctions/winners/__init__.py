"""Exact winner determination."""
