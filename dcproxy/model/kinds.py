"""Whether a directory is mostly bare names."""

from dcproxy.contracts.given import Model


def is_taxonomy(model: Model) -> bool:
    return bool(model.known_by.name.mean() > 0.5 > model.known_by.description.mean() * 10)
