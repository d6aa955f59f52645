from dcproxy.edits.file import parse_edits
from dcproxy.edits.topics import Edits
from dcproxy.model.tree import Tree


def path(text):
    return tuple(text.split(" > ")) if text else ()


PATHS = [
    path(each)
    for each in (
        "Apparel > Footwear > Boots",
        "Apparel > Footwear > Sandals",
        "Apparel > Slippers > Wool",
        "Apparel > Hats",
        "Miscellaneous > Gifts",
        "Toys",
    )
]
TREE = Tree(Tree.pack(PATHS)[0])
CATEGORIES = [TREE.path(each) for each in range(1, len(TREE))]
EXAMPLE = """\
rename: {"Apparel > Footwear": Shoes}
merge: {"Apparel > Slippers": "Apparel > Footwear"}
hide: ["Miscellaneous"]
pin: {"sku-1042": "Apparel > Footwear"}
"""


def edits_of(text):
    return Edits(parse_edits(text, "edits.yaml"), TREE)
