"""Plot functions for your own figures. Each draws records on a matplotlib axis."""
