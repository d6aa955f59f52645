"""A small model-written directory, and a quick way to a model."""

from dataclasses import replace

from dcproxy.building.builder import build_model
from dcproxy.building.recipe import Recipe
from dcproxy.config.registry import Registry
from dcproxy.config.root import Config
from dcproxy.config.words import WordSettings
from dcproxy.contracts.directory import Listing
from dcproxy.model.model import Model

CATS = ("Animals", "Mammals", "Big cats")
SNAKES = ("Animals", "Reptiles", "Snakes")
CARS = ("Vehicles", "Cars", "Luxury cars")
CONSOLES = ("Games", "Video games", "Consoles")
LANGUAGES = ("Computing", "Programming", "Languages")

_TEXTS = {
    CATS: [
        ("Jaguar facts", "The spotted big cat hunts prey in the rainforest."),
        ("Leopard and jaguar habitat", "Wild cats, their cubs and their prey."),
        ("Saving the tiger", "Conservation of an endangered big cat, a predator of the jungle."),
    ],
    SNAKES: [
        ("Ball python care", "Feeding a pet snake in its terrarium."),
        ("Python and boa", "A constrictor snake is a reptile that squeezes its prey."),
        ("Venomous snakes", "Cobra, viper and other reptiles with fangs and scales."),
    ],
    CARS: [
        ("Jaguar dealer", "New and used luxury cars, sedan and coupe."),
        ("Jaguar XK engine", "Parts and service for the classic sports car."),
        ("Luxury sedan reviews", "Test drive, horsepower and price of each car."),
    ],
    CONSOLES: [
        ("Atari Jaguar", "Cartridges and controller for the game console."),
        ("Retro consoles", "An emulator plays each old console game."),
        ("Console repair", "Mend the controller or cartridge slot of a video game system."),
    ],
    LANGUAGES: [
        ("Python tutorial", "Learn the programming language with code examples."),
        ("Python library reference", "Modules, functions and syntax of the interpreter."),
        ("Compiler design", "How a programming language turns source code into programs."),
    ],
}
LISTINGS = [
    Listing(path, title, description, f"https://example.org/{title.lower().replace(' ', '-')}")
    for path, texts in _TEXTS.items()
    for title, description in texts
]


def make_model(folder, records=LISTINGS, train=True, **words):
    """Build `records` into `folder` and open it. `words` are word settings."""
    registry = Registry()
    recipe = replace(Recipe.configured(Config(), registry), words=WordSettings(**words))
    build_model(records, folder, recipe if train else replace(recipe, classifiers=()), registry)
    return Model(folder, registry)
