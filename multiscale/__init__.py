"""Multi-scale online learning and online pricing."""
