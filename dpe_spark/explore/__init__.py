"""Look at a model: the explorer, the report, and the charts that both draw."""
