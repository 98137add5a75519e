"""`bidlab price`: pricers on buyers' values, or the next price after a log of offers."""
