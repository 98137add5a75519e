"""Means, paired tests, tables and figures of runs, for any experiment."""
