"""How much a directory says about its categories, which decides how far their names must carry."""

import numpy as np

from dcproxy.contracts.given import Model

# A description of this many bytes is a line of typical words. A shorter one is a few synonyms.
_FULL_DESCRIPTION = 100


def is_thin(model: Model) -> bool:
    """It has fewer listings than categories and most leaves have none, so they are examples at best."""
    leaves = model.tree.ends == np.arange(1, len(model.tree) + 1)
    return len(model.listing_categories) < len(model.tree) - 1 and bool(
        (model.sizes[leaves] == 0).mean() > 0.5
    )


def is_taxonomy(model: Model) -> bool:
    """It is thin, and most categories have little but their names, as in a shop's list or a thesaurus."""
    return is_thin(model) and bool(
        np.mean(
            [len(model.descriptions[each].encode()) >= _FULL_DESCRIPTION for each in range(len(model.tree))]
        )
        < 0.5
    )
