"""What streamtd knows of a language: lists of words and phrases, as a YAML file gives them."""

from typing import Annotated, Any

import Stemmer
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, StringConstraints, field_validator

Phrases = tuple[str, ...]
Letter = Annotated[str, StringConstraints(min_length=1, max_length=1)]
Code = Annotated[str, StringConstraints(pattern="^[a-z]{2}$")]


class Language(BaseModel):
    """Where phrases overlap, the longest wins: the filler "not only" hides the negation "not"."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    code: Code | None = Field(None, description="ISO 639-1. Without one, the lists apply to every post.")
    stemmer: str | None = Field(None, description="A Snowball stemmer, by name: spanish.")
    suffixes: Phrases = Field((), description="Without a stemmer, endings that are cut from words: ing, ed.")
    capitalises_nouns: bool = Field(False, description="A capital letter is then no sign of a name.")
    letters: dict[Letter, Letter] = Field({}, description="Variant letters, and the letter to read instead.")

    fillers: Phrases = Field((), description="Say nothing about what is claimed: the, breaking, wow.")
    links: Phrases = Field((), description="Fillers that end the reach of a negation: but, after.")
    absorbers: Phrases = Field((), description="Fillers that take a negation for themselves: know, say.")
    causes: Phrases = Field((), description="Links that bring in a cause: because, due to.")
    negations: Phrases = Field((), description="Negate the words that follow: not, never.")
    closing_negations: Phrases = Field((), description="Negate the words before them: していない.")
    reversals: Phrases = Field((), description="Negate the whole clause that follows: false that, denies.")
    opposites: dict[str, str] = Field({}, description="Words that count as another, negated: unsafe.")

    refutations: Phrases = Field((), description="Call a claim false, in any post: hoax, debunked.")
    denials: Phrases = Field((), description="Call a claim false, in a reply or quote: nonsense.")
    retorts: Phrases = Field((), description="Deny the parent as the whole opening clause: no, wrong.")
    objections: Phrases = Field((), description="Contradict the parent, whatever it says: you are wrong.")
    critics: Phrases = Field((), description="Make the disputes in a text someone else's: stop saying.")
    doubts: Phrases = Field((), description="Question the parent: citation needed, hard to believe.")
    affirmations: Phrases = Field((), description="Agree with the parent, or deny it if negated: true.")
    confirmations: Phrases = Field((), description="Vouch for the claim, or doubt it if negated: confirmed.")
    hedges: Phrases = Field((), description="Mark a claim as uncertain: reportedly.")

    question_markers: Phrases = Field((), description="Make a question without the mark: is it true.")
    question_words: Phrases = Field((), description="Make a question a doubt: source, really.")
    open_questions: Phrases = Field((), description="Ask for more, taking the claim as given: who, when.")
    challenges: Phrases = Field(
        (), description="Let the English model take a question for a doubt: but, you."
    )
    concerns: Phrases = Field((), description="Show sympathy or worry, not dispute: praying, anyone hurt.")
    opinions: Phrases = Field((), description="Signs of chatter, for the claim model: should, worst, lol.")

    outcomes: Phrases = Field((), description="Make another claim of a story: dead, arrested, arson.")
    common: Phrases = Field((), description="Everyday words, in any one form. Others may be names.")
    places: Phrases = Field((), description="Names of places, known in any letter case.")
    before_places: Phrases = Field((), description="Often come just before a place: in, near.")
    after_places: Phrases = Field((), description="Often come just after a place: county, street.")
    numbers: dict[str, FiniteFloat] = Field({}, description="Number words and their values.")
    vague_numbers: Phrases = Field((), description="Number words too rough to be a detail: dozens.")
    synonyms: tuple[Phrases, ...] = Field((), description="Groups that count as their first member.")

    @field_validator("stemmer")
    @classmethod
    def _check_stemmer(cls, name: str | None) -> str | None:
        if name is not None and name not in Stemmer.algorithms():
            raise ValueError(f"choose from {', '.join(Stemmer.algorithms())}")
        return name

    def extended_by(self, other: "Language") -> "Language":
        """The lists of both. Where both set a single value, this one's holds."""
        return self.model_copy(update={name: _both(ours, getattr(other, name)) for name, ours in self})


def _both(ours: Any, theirs: Any) -> Any:
    if isinstance(ours, tuple):
        return ours + theirs
    return theirs | ours if isinstance(ours, dict) else ours or theirs
