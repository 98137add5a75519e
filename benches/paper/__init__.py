"""The experiments of the MLHCA paper: ``python -m benches.paper --help``."""
