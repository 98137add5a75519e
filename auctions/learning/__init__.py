"""Fitting networks to demand and value reports."""
