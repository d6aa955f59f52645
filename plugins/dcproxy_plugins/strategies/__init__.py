"""Selection strategies."""
