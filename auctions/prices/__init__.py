"""Price rules: what sets the prices of the next demand query."""
