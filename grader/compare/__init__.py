"""Two trees to a verdict: refute with ball arithmetic, then prove as cheaply as possible."""
