"""From a search to its answer: arrays in, arrays out, no I/O."""
