"""Sentence embeddings from an ONNX model, fetched from the Hugging Face hub or read from a folder."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from streamtd.assertions.merging import Embed, Vectors
from streamtd.assertions.settings import AssertionSettings
from streamtd.core.errors import UserError

_MODEL_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_MOST_PIECES = 128
_MOST_UNKNOWN = 0.1  # Share of a text's pieces. Texts that a model cannot read all look alike to it.


def load_embedder(settings: AssertionSettings) -> Embed:
    """A function from texts to unit vectors. A text in a script that the model lacks gets zeros."""
    try:
        import huggingface_hub  # noqa: F401
        import onnxruntime
        import tokenizers
    except ImportError as error:
        raise UserError(
            f"assertions.similarity is semantic, but {error.name} is missing: "
            "pip install 'streamtd[semantic]'"
        ) from error

    name = settings.semantic_model
    vocabulary, model = _locate(name, ["tokenizer.json"]), _locate(name, _MODEL_FILES)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    try:
        tokenizer = tokenizers.Tokenizer.from_file(vocabulary).compile()
        session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # Both libraries raise plain exceptions.
        reason = " ".join(str(error).split())
        raise UserError(f"assertions.semantic_model: cannot load {name}: {reason}") from error
    truncation = tokenizers.Truncation(_MOST_PIECES)
    unknown = [piece for piece in map(tokenizer.token_to_id, ("[UNK]", "<unk>")) if piece is not None]
    wanted = [each.name for each in session.get_inputs()]

    # One text a run: a quantised model's output for a text would depend on the rest of its batch.
    def embed_one(text: str) -> Vectors:
        pieces = np.array([tokenizer.encode(text, padding=None, truncation=truncation).ids], np.int64)
        inputs = {"input_ids": pieces, "attention_mask": np.ones_like(pieces), "token_type_ids": pieces * 0}
        states = session.run(None, {key: inputs[key] for key in wanted})[0]
        vector: Vectors = states.reshape(-1, states.shape[-1]).mean(axis=0)
        vector *= (np.isin(pieces, unknown).mean() <= _MOST_UNKNOWN) / np.linalg.norm(vector)
        return vector

    def embed(texts: Sequence[str]) -> Vectors:
        return np.array([embed_one(text) for text in texts], np.float32)

    return embed


def _locate(model: str, candidates: Sequence[str]) -> str:
    """The first of these files that the model has. The hub is asked only if none is cached."""
    from huggingface_hub import hf_hub_download

    folder = Path(model).expanduser()
    reason = f"it has no {' or '.join(candidates)}"
    if folder.is_dir():
        for file in candidates:
            if (folder / file).is_file():
                return str(folder / file)
    else:
        for cached in (True, False):
            for file in candidates:
                try:
                    return hf_hub_download(model, file, local_files_only=cached)
                except Exception as error:  # The hub's errors and its HTTP client's share no base class.
                    reason = f"it is no folder, and the hub gave no {candidates[0]} ({type(error).__name__})"
    raise UserError(f"assertions.semantic_model: cannot load {model}: {reason}")
