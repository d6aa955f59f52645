"""Only the released path of `Model`, which lives in `dcproxy.model`."""
