"""What simulated accounts write. Every place is invented, and no text needs escaping in JSON.

A story has four invented names, which outweigh the words that it shares with other stories.
"""

import numpy as np
from numpy.typing import NDArray

from streamtd.evaluation.simulator.episode import AFFIRM, COMMENT, CRY_FAKE, DENY, DOUBT, QUOTE

_OPENINGS = str.split(
    "Al Bel Bran Bry Cal Cor Dal Dor Dun El Fal Fen Gal Glen Hal Har Ith Jor Kel Kor Lan Lor Mal Mer Nel "
    "Nor Ol Or Pel Pry Quel Ral Ros Sel Syl Tal Tor Ul Val Ver Wen Wyn Yar Zel"
)
_MIDDLES = [vowel + consonant + link for vowel in "aeio" for consonant in "dlmnrv" for link in "aeio"]
_ENDINGS = str.split(
    "brook by combe crest dale dell fell field ford garth gate haven holm hurst lea mere minster moor "
    "mouth ness port ridge shaw stead stow thorpe ton vale view ville wick wold worth"
)
_NAME_PARTS = (_OPENINGS, _MIDDLES, _ENDINGS)
_NAMES = 4

_THINGS = str.split("bridge school hospital station tunnel market stadium library factory depot clinic mill")
_HAPPENINGS = [
    ("has collapsed", "just collapsed"),
    ("is on fire", "has caught fire"),
    ("is flooded", "has been flooded"),
    ("has been evacuated", "is being evacuated"),
    ("has lost power", "just lost power"),
    ("was hit by a landslide", "is buried by a landslide"),
    ("is closed by a gas leak", "has a gas leak"),
    ("was struck by lightning", "got hit by lightning"),
]
_SENTENCES = [
    "{0} {thing} at {1} in {2}, {3} {happened}",
    "{2}, {3}: the {0} {thing} at {1} {happened}",
    "The {0} {thing} {happened} at {1} in {2}, {3}",
    "In {2}, {3}, the {thing} at {0} {1} {happened}",
    "{3}: {0} {thing} {happened} near {1}, {2}",
]
_LEADS = ["", "Breaking: ", "Update: ", "", "Just in: ", "Alert: ", ""]
_HEDGES = ["Unconfirmed: ", "Reportedly: ", "Apparently: "]
_TAILS = [
    ".",
    ". Stay safe.",
    "!",
    ". Keep away.",
    ". More soon.",
    ", right now.",
    ". Take care.",
    " today.",
    ".",
]

REACTIONS = {
    QUOTE: [
        "Please share this",
        "Everyone nearby should see this",
        "Passing this on",
        "Awful news",
        "Look at this",
    ],
    AFFIRM: ["Confirmed, I can see it from here", "This is true, my sister is there", "Yes, I saw it too"],
    DENY: [
        "Not true, I just drove past",
        "This is fake, the photo is years old",
        "False. The council says all is well",
        "That is a hoax, stop spreading it",
        "I am standing there and it looks fine",
    ],
    DOUBT: [
        "Is this confirmed?",
        "Source?",
        "Really? Any proof?",
        "I doubt this",
        "Odd that nobody else has it",
    ],
    COMMENT: [
        "Stay safe everyone",
        "Oh no",
        "Thinking of the people there",
        "I used to live nearby",
        "What a week",
        "How can we help?",
    ],
    CRY_FAKE: ["fake", "Fake!", "This is fake", "fake news"],
}


def subjects(count: int, rng: np.random.Generator) -> NDArray[np.int64]:
    """For each story: a thing, a happening, and the parts of its names."""
    choices = [len(_THINGS), len(_HAPPENINGS), *map(len, _NAME_PARTS * _NAMES)]
    return rng.integers(choices, size=(count, len(choices)))


def statement(subject: list[int], wording: int, hedged: bool) -> str:
    """Nearby values of `wording` give different texts, as the lists that it picks from differ in length."""
    thing, happening, *parts = subject
    names = [_OPENINGS[a] + _MIDDLES[b] + _ENDINGS[c] for a, b, c in zip(*[iter(parts)] * 3, strict=True)]
    leads = _HEDGES if hedged else _LEADS
    lead, sentence, happened, tail = (
        pool[wording % len(pool)] for pool in (leads, _SENTENCES, _HAPPENINGS[happening], _TAILS)
    )
    return lead + sentence.format(*names, thing=_THINGS[thing], happened=happened) + tail
