"""Which language a text is in. Its tag and its own words mostly tell, which spares asking a library."""

import numpy as np
from numpy.typing import NDArray

from streamtd.assertions.letters import Points
from streamtd.assertions.lexicon import UNLISTED, Lexicon, code_number
from streamtd.assertions.readings import Rows
from streamtd.assertions.words import CAPITALISED, CODED, DIGITS, LETTER, TAGGED
from streamtd.core.compiled import inner
from streamtd.core.table import NONE, find

# Chinese and Japanese are told by their letters. Japanese has both kinds, so kana count for more.
_CHINESE, _JAPANESE = code_number("zh"), code_number("ja")
_KANA, _HAN = (0x3041, 0x30FB), (0x3400, 0xA000)
_KANA_VOTES = 6

_CLEAR_LEAD = 2  # In words, over the next language.
_FEWEST_TO_GUESS = 3  # Words. On fewer, a library does no better than the lists.


@inner
def _count_votes(words: Rows, letters: Points, lexicon: Lexicon, votes: NDArray[np.int64]) -> tuple[int, int]:
    """Fill `votes` with the words that each language knows, and note each word's `entry`.

    Returns the number of plain words, and how many of those no language knows. Names and tags are not plain.
    """
    votes[:] = 0
    plain = strange = han = kana = 0
    for word in words:
        slot = word["entry"] = find(lexicon.vocabulary, word["hash"])
        known = 0 if slot == NONE else lexicon.vocabulary.rows[slot]["known"]
        letter = letters[word["start"]]
        if word["shape"] & LETTER and _HAN[0] <= letter < _HAN[1]:
            han += 1
        elif word["shape"] & LETTER and _KANA[0] <= letter < _KANA[1]:
            kana += 1
        elif known:
            for language in range(len(votes)):
                votes[language] += known >> language & 1
        elif word["shape"] & (CAPITALISED | TAGGED | DIGITS | CODED):
            continue
        else:
            strange += 1
        plain += 1
    for language in range(len(votes) if han or kana else 0):
        code = lexicon.languages[language]["code"]
        if code == (_JAPANESE if kana * _KANA_VOTES > han else _CHINESE):
            votes[language] += han + kana
        elif code in (_JAPANESE, _CHINESE):
            votes[language] += han // 2  # Enough for its tag to be believed.
    return plain, strange


@inner
def identify(
    words: Rows, letters: Points, lexicon: Lexicon, tag: int, votes: NDArray[np.int64]
) -> tuple[int, bool]:
    """The number of the text's language, and whether that is settled or wants a second opinion."""
    plain, strange = _count_votes(words, letters, lexicon, votes)
    best, tagged, runner_up = min(1, len(votes) - 1), UNLISTED, 0
    for language in range(1, len(votes)):  # In a tie, the language that is listed first wins.
        tagged = language if lexicon.languages[language]["code"] == tag else tagged
        if language != best:
            runner_up = max(runner_up, min(votes[language], votes[best]))
            best = language if votes[language] > votes[best] else best
    if tag:
        # Platforms often mistake a short text, and on some the tag is only the account's usual language.
        lead = votes[best] - votes[tagged]
        knows_all = votes[best] == plain and votes[tagged] * 2 < plain
        overruled = knows_all or (lead > _CLEAR_LEAD and lead * 2 > plain and votes[best] * 4 >= plain * 3)
        return best if overruled else tagged, True
    lead = votes[best] - runner_up
    clear = lead >= _CLEAR_LEAD and votes[best] >= strange
    knows_all = lead > 0 and votes[best] == plain and plain * 2 >= len(words)
    return best, clear or knows_all or len(words) < _FEWEST_TO_GUESS
