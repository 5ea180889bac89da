"""Every number in the model: what it means, and where its value came from.

- Tuned: the best of a few values on the development halves of the public sets, and on simulated streams.
- Policy: a choice of how cautious to be, or of what a user may expect.
- Budget: a bound on time or memory, which makes little difference to the result.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parameters:
    # fmt: off
    # Voices.
    doubt: float = 0.5  # What a doubt counts beside a denial. Tuned.
    repost: float = 0.05  # What a bare repost counts beside words that raise no doubt. Tuned.
    fewest_voices: int = 3  # Accounts that a verdict needs, not counting those that paste. Policy.

    # Disputes.
    spread: float = 0.7  # The deviation of log-odds of dispute among assertions of one kind. Tuned.
    telling_gap: float = 2.3  # A gap of half this between the kinds gives only a lean. Weibo has about 2.5. Tuned.
    effective_sample: float = 100  # The habits get no more assertions' worth of certainty than this. Tuned.
    fidelity: float = 0.97  # How far being challenged goes with being false. Tuned.
    fewest_false: float = 0.25  # The share taken to be false where hardly any is challenged. Tuned.
    surprise: float = 3  # Critics may be this many times newer than usual and still be believed. Policy.
    most_strangers: float = 5  # The most new critics to each known one that is ever usual. Weibo has about 4.
    enough_witnesses: int = 3  # So many independent witnesses can't be outvoted by strangers. Policy.

    # Trust.
    prior_claims: float = 5  # Every record starts with this many average claims. Tuned.
    source_label: float = 12  # A label on a source counts as this many checked claims. Policy.
    unearned: float = 0.35  # The weight of trust and wording before anything has shown that they predict. Policy.
    crowd_trust: float = 2  # The weight of trust once the crowd itself settles assertions. Tuned.
    half_earned: float = 8  # So many settled assertions, or labels, earn half of such a weight. Policy.
    second_look: float = 0.6  # The weight of the second look, beside that of trust. Tuned.

    # Wording.
    little_likeness: float = 0.08  # Labelled assertions that are this alike in all carry half their vote. Tuned.
    other_detail: float = 0.4  # What is left of a vote across each detail that the two do not share. Tuned.
    most_voters: int = 32  # A word in more labelled assertions links none. Budget.
    kept_words: int = 32  # Of a labelled assertion that has left the window. Budget.

    # Panels. Each test is passed in full at its value, and not at all at half of it.
    fewest_assertions: int = 12  # Test: the assertions that a panel covers. Policy.
    telling_assertions: int = 40  # Test: the same, for claims alone to give more than a lean. Policy.
    recurring: float = 0.6  # Test: the share of reports that regulars make. Tuned.
    plenty: float = 0.7  # Test: the share of assertions with `enough_witnesses`, or with two for a lean. Tuned.
    evenness: float = 0.8  # Test: a Poisson count's variance over that of the witnesses. Tuned.
    skew: float = 0.4  # Test, failed at this value: the skewness of the witnesses' counts. Tuned.
    surplus: float = 0.25  # Test: the share of its cost by which a fit must beat one kind of assertion. Tuned.
    fewest_denials: float = 0.05  # Test: the share of denials among the reports of a panel that votes. Policy.
    prior_reports: float = 3  # Reports that the panel at large is worth, as a prior on each source. Tuned.
    first_lift: float = 0.2  # The log-odds by which, beforehand, a true assertion draws more claims. Policy.
    most_steps: int = 80  # Of EM. A panel with something to find mostly takes 5 to 60. Budget.

    # Weights.
    witnesses: float = 0.05  # The most log-odds from the number of witnesses, which only breaks ties. Policy.
    narrow: float = 0.5  # The prior deviation of a weight that has a default. Tuned.
    wide: float = 2  # That of a weight that has to be earned. Tuned.
    caution: float = 3  # Deviations of doubt that are taken off what labels have taught. Tuned.
    strongest: float = 2  # Trust and wording level off at these log-odds. Tuned.
    lean: float = 0.8  # The most log-odds from evidence that may never decide alone: 69%. Policy.
    labelled: float = 0.99  # The probability of an assertion labelled true. No estimate is as sure. Policy.
    remembered: int = 1024  # Expired assertions that the habits, and the weights, are still learned from. Budget.
