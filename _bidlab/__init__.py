"""Plumbing that every package of bidlab shares. Nothing here is public."""
