"""Measurements behind the manual's figures. Run a script as ``python -m benches.NAME``."""
