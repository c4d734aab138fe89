"""`fewshot train student`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from engine.text import counted
from engine.training.commands.encoder_run import RunOptions, TaskFolders, TasksArgument, train_and_export
from engine.training.commands.options import as_options, with_settings, with_shared
from engine.training.commands.running import checkpoint_beside, pick_device
from engine.training.distill.settings import DEFAULTS


@with_settings({"transformer": DEFAULTS["transformer"], "cnn and bilstm": DEFAULTS["cnn"]})
@with_shared(RunOptions)
def train_student(
    teacher: Annotated[str, typer.Argument(metavar="TEACHER", help="An installed model, or a model folder.")],
    tasks_dirs: TasksArgument,
    *,
    options: RunOptions,
    corpus: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Unlabeled texts to learn on. Can be repeated.")
    ] = None,
    translations: Annotated[
        Path | None, typer.Option(metavar="FILE", help="English texts with translations, to learn those languages.")
    ] = None,
    vocabulary: Annotated[
        int | None, typer.Option(min=1, help="Prune a multilingual vocabulary to about this many tokens.")
    ] = None,
    small_words: Annotated[bool, typer.Option("--4-bit-words", help="Store the word table in 4 bits.")] = False,
    **given: Any,
) -> None:
    """Distil a model into a smaller one. Run the same command again to resume."""
    from engine.formats.texts import read_texts
    from engine.models.lookup import find_model
    from engine.training.distill.translations import read_translations
    from engine.training.tasks import read_splits

    encoder, base, valid = options.encoder, options.base, options.valid
    settings = replace(DEFAULTS[encoder], **given)
    model, splits = find_model(teacher), read_splits(valid) if valid else []
    tasks = TaskFolders.read(tasks_dirs, options.broad, settings.hold_out)
    translated = read_translations(translations) if translations else None
    unlabeled = [text for path in corpus or () for text in read_texts(path)]
    checkpoint = checkpoint_beside(options.out, options.finish)

    from engine.training.corpus import corpus_of
    from engine.training.distill.student import Distillation
    from engine.training.distill.vocabulary import prune_vocabulary
    from engine.training.encoders.choice import new_encoder
    from engine.training.encoders.transformer import TransformerEncoder

    student, texts = new_encoder(encoder, base, settings), corpus_of(tasks.trained_on, unlabeled)
    originals = translated.originals if translated else {}
    if vocabulary:
        prune_vocabulary(student, [*texts, *originals], vocabulary)
    if settings.project and isinstance(student, TransformerEncoder):
        student.add_projection()
    run = Distillation(student.to(pick_device(options.device)), model, texts, splits, settings, originals)
    source = f"Distilled from {model.card.name}"
    train_and_export(
        run,
        options,
        checkpoint,
        tasks,
        description=source,
        method=f"{source} on {counted(len(run.corpus), 'text')} with {as_options({'encoder': encoder, **given})}",
        word_bits=4 if small_words else 8,
        languages=translated.languages if translated else model.card.languages,
        sources=[*(corpus or ()), *filter(None, [translations])],
    )
