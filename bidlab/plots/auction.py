"""Plots of the records of auctions, as `bidlab.load_records` returns them."""

from bidlab.auction.figures import plot_efficiency_loss, plot_excess_demand, plot_prices

__all__ = ["plot_efficiency_loss", "plot_excess_demand", "plot_prices"]
