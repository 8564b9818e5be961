"""From a class's wrong responses to the formulas behind them."""
