"""How much a directory says about its categories, which decides how far their names must carry."""

import numpy as np

from dcproxy.model.model import Model

# A description of this many bytes is a line of typical words. A shorter one is a few synonyms.
_FULL_DESCRIPTION = 100


def is_thin(model: Model) -> bool:
    """It has fewer listings than categories and most leaves have none, so they are examples at best."""
    leaves = model.tree.ends == np.arange(1, len(model.tree) + 1)
    return model.manifest.listings < model.manifest.categories and bool(
        (model.sizes[leaves] == 0).mean() > 0.5
    )


def is_taxonomy(model: Model) -> bool:
    """It is thin, and most categories have little but their names, as in a shop's list or a thesaurus."""
    return is_thin(model) and bool((model.descriptions.sizes >= _FULL_DESCRIPTION).mean() < 0.5)
