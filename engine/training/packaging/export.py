"""From a torch encoder to a model folder."""

import hashlib
import json
import logging
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import torch
from safetensors.numpy import save

from engine.errors import InputError
from engine.files import Sources, new_folder
from engine.models.card import ARCHITECTURE_FILE, NETWORK_FILE, TOKENIZER_FILE, VECTORS_FILE, ModelCard
from engine.models.characters import script
from engine.models.model import Model
from engine.progress import SILENT, Progress
from engine.training.encoders.base import Encoder
from engine.training.encoders.restore import LEAST_COSINE, agreement
from engine.training.encoders.transformer import TransformerEncoder
from engine.training.packaging.attention import fuse_attention
from engine.training.packaging.calibration import calibrate
from engine.training.packaging.quantize import quantize
from engine.training.tasks import Task

OPSET = 23
SCRIPT_TOKENS = 600
"""English vocabularies hold a few hundred lone letters of other scripts, which do not make them readable."""


def to_onnx(encoder: Encoder) -> onnx.ModelProto:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):  # the exporter warns about torch's own internals
        program = torch.onnx.export(
            encoder.cpu().eval(),
            (torch.ones(2, 4, dtype=torch.long),),
            input_names=["ids"],
            output_names=["vectors"],
            dynamic_shapes=({0: "texts", 1: "tokens"},),
            opset_version=OPSET,
            verbose=False,
        )
    assert program is not None
    return program.model_proto


def _scripts(encoder: Encoder, tasks: Sequence[Task]) -> list[str]:
    """Those that the vocabulary has many tokens in, and those that a fair share of the training texts use."""

    def count(words: Sequence[str]) -> Counter[str]:
        return Counter(script(word[-1]) for word in words if word[-1:].isalpha())

    tokens = count(encoder.tokenizer.decode_batch([[token] for token in range(encoder.tokenizer.get_vocab_size())]))
    words = count([word for task in tasks for row in task.rows[:500] for word in row.text.split()])
    known = {name for name, number in tokens.items() if number >= min(SCRIPT_TOKENS, tokens.total() / 3)}
    return sorted(known | {name for name, number in words.items() if number >= words.total() / 10})


def _readme(card: ModelCard) -> str:
    facts = "".join(f"- {name.capitalize()}: {fact}\n" for name, fact in card.provenance.items())
    return f"# {card.name}\n\n{card.description}\n\n{facts}"


def export_model(
    encoder: Encoder,
    out: Path,
    *,
    name: str,
    description: str,
    provenance: dict[str, str],
    tasks: Sequence[Task] = (),
    held_out: Sequence[Task] = (),
    broad: Sequence[Task] = (),
    word_bits: int = 8,
    languages: Sequence[str] = (),
    sources: Sources = (),
    progress: Progress = SILENT,
) -> None:
    """`out` appears whole or not at all. The encoder was trained on `tasks`, and not on `held_out`.

    `broad` tasks, whose labels cover every text of their kind, may be either. The folder is no more readable
    than the `sources` of its training data.
    """
    progress.step("Exporting", 0, 0)
    exported = to_onnx(encoder)
    fuse_attention(exported)
    network = quantize(exported, word_bits).SerializeToString()
    tokenizer = encoder.tokenizer.to_str().encode()
    fingerprint = hashlib.sha256(network + tokenizer + encoder.prompt.encode()).hexdigest()[:16]
    scripts = _scripts(encoder, tasks)
    card = ModelCard(
        name, description, encoder.dimensions, encoder.max_tokens, fingerprint, scripts, encoder.prompt, {}, provenance
    )
    with new_folder(out, sources) as draft:
        (draft / NETWORK_FILE).write_bytes(network)
        (draft / TOKENIZER_FILE).write_bytes(tokenizer)
        card.write(draft)
        model = Model(draft)
        if not (cosine := agreement(encoder, model)) >= LEAST_COSINE:
            raise InputError(f"{name}: does not survive rounding (mean cosine {cosine:.2f}); choose another model")
        if isinstance(encoder, TransformerEncoder):
            config = {key: value for key, value in encoder.network.config.to_dict().items() if key[0] != "_"}
            architecture = json.dumps({"pooling": encoder.pooling, "config": config}, indent=2)
            (draft / ARCHITECTURE_FILE).write_text(architecture + "\n", "utf-8")
        background, calibration = calibrate(model, tasks, held_out, broad, progress)
        (draft / VECTORS_FILE).write_bytes(save({"background": background.astype(np.float16)}))
        replace(card, calibration=calibration, languages=list(languages)).write(draft)
        (draft / "README.md").write_text(_readme(card), "utf-8")
