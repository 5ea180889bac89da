"""How posts are grouped into assertions."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

DEFAULT_THRESHOLDS = {"cosine": 0.35, "jaccard": 0.21, "semantic": 0.35}


class AssertionSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    similarity: Literal["cosine", "jaccard", "semantic"] = Field(
        "cosine",
        description="How two posts' words are compared. `semantic` is `cosine`, and then merges established "
        "assertions by sentence embeddings; it needs the `semantic` extra.",
    )
    threshold: float | None = Field(
        None,
        gt=0,
        le=1,
        description="The word similarity at which a post joins an assertion; more is asked when few words are shared. "
        f"Unset, it is {DEFAULT_THRESHOLDS['cosine']}, or {DEFAULT_THRESHOLDS['jaccard']} for `jaccard`.",
    )
    semantic_model: str = Field(
        "Xenova/all-MiniLM-L6-v2",
        min_length=1,
        description="A sentence embedding model in ONNX form: its name on the Hugging Face hub, or a folder.",
    )
    semantic_threshold: float = Field(
        0.7,
        gt=0,
        le=1,
        description="The pair score, mostly the cosine of their embeddings, at which two assertions merge.",
    )
    languages: tuple[str, ...] = Field(
        ("en", "zh", "es", "pt", "fr", "de", "ru", "ar", "hi", "ja"),
        min_length=1,
        description="Word lists for negation, stance, numbers and places: shipped ones by name, "
        "your own by the path of a YAML file. A text that could be in several is read in the first.",
    )

    @property
    def word_threshold(self) -> float:
        return self.threshold or DEFAULT_THRESHOLDS[self.similarity]
