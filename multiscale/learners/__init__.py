"""Learners over actions whose rewards have different ranges."""
