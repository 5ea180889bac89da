"""What streamtd knows of a language: lists of words and phrases, as a YAML file gives them."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, StringConstraints

Phrases = tuple[str, ...]
Letter = Annotated[str, StringConstraints(min_length=1, max_length=1)]


class Language(BaseModel):
    """Where phrases overlap, the longest wins: the filler "not only" hides the negation "not"."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    fillers: Phrases = Field((), description="Say nothing about what is claimed: the, breaking, wow.")
    links: Phrases = Field((), description="Fillers that end the reach of a negation: but, because, after.")
    negations: Phrases = Field((), description="Negate the words that follow: not, never.")
    reversals: Phrases = Field((), description="Negate the whole clause that follows: false that, denies.")
    refutations: Phrases = Field((), description="Call a claim false, in any post: hoax, debunked.")
    denials: Phrases = Field((), description="Call the parent false, in a reply or quote: you are wrong.")
    retorts: Phrases = Field((), description="Deny the parent as the whole opening clause: no, wrong.")
    doubts: Phrases = Field((), description="Question the parent: citation needed, hard to believe.")
    affirmations: Phrases = Field((), description="Vouch for the parent, or deny it if negated: true.")
    hedges: Phrases = Field((), description="Mark a claim as uncertain: reportedly.")
    question_words: Phrases = Field(
        (), description="In a script without spaces, make a question mark a doubt."
    )
    question_markers: Phrases = Field((), description="Make a question without the mark: is it true.")
    outcomes: Phrases = Field((), description="Make another claim of a story: dead, arrested.")
    common: Phrases = Field((), description="Everyday words, in any one form. Others may be names.")
    places: Phrases = Field((), description="Names of places, known in any letter case.")
    before_places: Phrases = Field((), description="Often come just before a place: in, near.")
    after_places: Phrases = Field((), description="Often come just after a place: county, street.")
    numbers: dict[str, FiniteFloat] = Field({}, description="Number words and their values.")
    synonyms: tuple[Phrases, ...] = Field((), description="Groups that count as their first member.")
    suffixes: Phrases = Field((), description="Endings that are cut from words: ing, ed.")
    letters: dict[Letter, Letter] = Field({}, description="Variant letters, and the letter to read instead.")
