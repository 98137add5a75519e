"""What the commands run: settings and a seed in, one JSON-ready record out."""
