"""What a run of `learn` starts from: an earlier model, and the user's taxonomies and examples."""

from collections.abc import Sequence
from pathlib import Path

from dcproxy.building.recipe import Recipe
from dcproxy.building.retraining import keeps_sources, sources_of
from dcproxy.building.sources.documents import Material
from dcproxy.building.teaching import UNTAUGHT, Teaching
from dcproxy.config.registry import Registry
from dcproxy.config.root import Config
from dcproxy.console.progress import Progress
from dcproxy.contracts.answer import Hit
from dcproxy.contracts.directory import Category, Document, Listing, Record, Skipped
from dcproxy.contracts.given import Ids
from dcproxy.errors import ModelError
from dcproxy.model.manifest import MANIFEST
from dcproxy.model.model import Model

_SMALL_CHANGE = 0.03


class Kept:
    def __init__(
        self, material: Material, folder: Path | None, registry: Registry, progress: Progress
    ) -> None:
        """`folder` may hold a model, which is kept unless the material names another."""
        self._registry = registry
        folder = material.model or (folder if folder and (folder / MANIFEST).exists() else None)
        try:
            self._model = model = Model(folder, registry) if folder else None
        except ModelError as error:
            raise ModelError(f"{error}; to learn without that model, give --fresh") from None
        sources = [each for each in sources_of(model) if not isinstance(each, Skipped)] if model else []
        self.documents = [each for each in sources if isinstance(each, Document)]
        """The sample that the earlier model was fitted to."""
        self._seen = {(each.title, each.description) for each in self.documents}
        given = [*(each for each in sources if not isinstance(each, Document)), *material.kept]
        self.records: list[Record] = list(dict.fromkeys(given))
        self.teaching = Teaching.of(model) if model else UNTAUGHT
        taught = self.teaching.applied_to(self.records)
        self.paths = dict.fromkeys(
            each.path for each in taught if isinstance(each, Category | Listing) and each.path
        )
        self.hash = model.hash if model else "new"
        if model:
            progress(f"Keeping the {model.manifest.categories:,} topics of {folder}; --fresh starts again")
        if model and not keeps_sources(model):
            progress(
                "That model is too old to hold its listings or examples; give any that you have with --keep"
            )

    def recipe(self, config: Config) -> Recipe:
        """The earlier model's encoder and word settings stay, unless others are set."""
        recipe, build = Recipe.configured(config, self._registry), config.build
        sets_words = bool(build.words.model_fields_set) or config.method.preset == "paper"
        sets_encoder = "encoder" in build.model_fields_set
        return recipe.keeping(self._model, not sets_words, not sets_encoder) if self._model else recipe

    def is_news(self, members: Ids, hits: Sequence[Hit]) -> bool:
        """Whether the earlier model lacked most of these documents. If not, it has decided on them."""
        seen = sum((hits[each].title, hits[each].snippet) in self._seen for each in members)
        return 2 * seen < len(members)

    def is_current(self, hits: Sequence[Hit]) -> bool:
        """Whether the earlier sample is so like this one that a new fit would only move border cases."""
        different = self._seen.symmetric_difference((hit.title, hit.snippet) for hit in hits)
        return len(different) < _SMALL_CHANGE * (len(self._seen) + len(hits))

    def replaced(self, out: Path) -> Model | None:
        """The model to compare the new one with."""
        try:
            return self._model or Model(out, self._registry)
        except ModelError:
            return None
