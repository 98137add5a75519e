"""The model of demand behind the default posted pricer, and behind `fit_demand`."""
