"""Figures. Each plot function draws records on a matplotlib axis; `style` holds what they share."""
