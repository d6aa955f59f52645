"""Trains the classifier: each category blends its profile and its listings, by what it is known by."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from scipy import sparse

from dcproxy.contracts.directory import Listing
from dcproxy.contracts.given import Model
from dcproxy.contracts.store import Arrays
from dcproxy.toolkit.method import ancestry, keep_best, quantise
from dcproxy_plugins.classifiers.linear import mixture
from dcproxy_plugins.classifiers.linear.corpus import Texts, read_corpus
from dcproxy_plugins.classifiers.linear.mixture import Calibration, Mixture
from dcproxy_plugins.classifiers.linear.options import LinearOptions
from dcproxy_plugins.classifiers.linear.profiles import Profiles, qualifier_table
from dcproxy_plugins.classifiers.linear.signals import Signals, Trained
from dcproxy_plugins.classifiers.linear.table import scaled
from dcproxy_plugins.classifiers.linear.weights import Weights

# The scale of all scores. A hit seldom holds the one word of a name, so there the vector counts most.
# It often holds one of a description's many, and that tells more than the vector does.
_NAME_TERMS, _NAME_VECTOR, _DESCRIPTION_TERMS, _DESCRIPTION_VECTOR = 23, 48, 62, 36
_PROFILE_CALIBRATION = Calibration(1, 14, 0)
# Of a taxonomy's names, a leaf's is the likelier home: back-off reaches the inner ones anyway.
_INNER_NAME_PENALTY = 2
# Names and listings score higher than descriptions do for as good a match, so they start lower by this much.
_NAME_HANDICAP, _LISTING_HANDICAP = 8, 4
# A tenth of the listings is held out at a time, until there are enough or the rounds are used up.
_ROUNDS, _ENOUGH_HELD_OUT, _MOST_HELD_OUT = 5, 1000, 4000
_FEWEST_TO_FIT = 50
_PLACES = 16
# From so many listings on, those held out are too few to be worth a second descent.
_TRAINED_ONCE = 200_000


def train(model: Model, listings: Iterable[Listing], options: LinearOptions) -> Arrays:
    features, wording, names, descriptions, texts = read_corpus(model, listings, options.wording)
    profiles = Profiles(model, names, descriptions, options.profiles)
    qualifiers = qualifier_table(model, features, names.terms)
    del names, descriptions  # What a step no longer needs is freed, since memory limits a directory's size.
    signals, (fitted, calibration) = _learn(model, profiles, texts, options)
    del texts
    listed, described, named = model.known_by
    by_profile = scaled(profiles.terms, _NAME_TERMS * named)
    by_profile += scaled(profiles.typical_terms, _DESCRIPTION_TERMS * described)
    by_profile = keep_best(by_profile.T.tocsr(), options.profiles.categories_per_term)
    shares = sparse.diags_array(listed, format="csr")
    vectors = listed[:, None] * signals.vectors(fitted)
    vectors += (_NAME_VECTOR * named + _DESCRIPTION_VECTOR * described)[:, None] * profiles.vectors
    penalties = _INNER_NAME_PENALTY * profiles.inner * np.where(profiles.bare, 1, named)
    calibrations = np.outer(listed, calibration) + np.outer(1 - listed, _PROFILE_CALIBRATION)
    handicaps = _NAME_HANDICAP * named + _LISTING_HANDICAP * listed
    calibrations[:, 1] -= handicaps * (1 - calibrations[:, 2])  # Against "none", the handicap cancels out.
    branch = signals.branch(fitted) @ shares  # The largest table is made first, while there is most room.
    weights = Weights(
        signals.own(fitted) @ shares + by_profile,
        branch,
        signals.wording(fitted) @ shares,
        signals.own(mixture.UNFITTED) @ shares + by_profile
        if listed.any()
        else sparse.csr_array(by_profile.shape, dtype=np.float32),
        qualifiers,
        *quantise(vectors),
        (listed * signals.biases(fitted) - penalties - handicaps).astype(np.float32),
        profiles.branches,
        profiles.landmarks,
        calibrations.astype(np.float32),
    )
    return weights.pack() | features.pack() | wording.pack()


def _learn(
    model: Model, profiles: Profiles, texts: Texts, options: LinearOptions
) -> tuple[Signals, tuple[Mixture, Calibration]]:
    """The signals of all listings, and how to mix them."""
    truth = model.listing_categories
    whole = partial(Signals, profiles, texts, truth, np.arange(len(truth)), options)
    if len(truth) < _FEWEST_TO_FIT:
        return whole(), (mixture.UNFITTED, mixture.UNCALIBRATED)
    if len(truth) >= _TRAINED_ONCE:
        fitted, trained = _fit(model, profiles, texts, options)
        return whole(trained), fitted
    with ThreadPoolExecutor(1) as second_core:
        signals = second_core.submit(whole)
        fitted = _fit(model, profiles, texts, options)[0]
        return signals.result(), fitted


def _fit(
    model: Model, profiles: Profiles, texts: Texts, options: LinearOptions
) -> tuple[tuple[Mixture, Calibration], Trained]:
    """Scores some listings with the signals of the others, and fits on that. Also gives the last weights."""
    truth = model.listing_categories
    count = min(len(truth) // 10, _MOST_HELD_OUT)
    rounds, scored = np.random.default_rng(0).permutation(len(truth)) // count, []
    for number in range(min(-(-_ENOUGH_HELD_OUT // count), _ROUNDS)):
        held = rounds == number
        signals = Signals(profiles, texts, truth, np.flatnonzero(~held), options)
        scored.append((*signals.scores(texts.part(held), _PLACES), truth[held]))
    places, scores, truth = map(np.concatenate, zip(*scored, strict=True))
    return mixture.fit(scores, places, truth, ancestry(model.tree)), signals.trained
