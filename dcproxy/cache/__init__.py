"""The in-process and Redis cache tiers."""
