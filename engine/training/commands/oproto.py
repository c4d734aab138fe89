"""`fewshot train oproto`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from engine.errors import InputError
from engine.training.commands.encoder_run import RunOptions, TaskFolders, TasksArgument, train_and_export
from engine.training.commands.options import as_options, with_settings, with_shared
from engine.training.commands.running import checkpoint_beside, pick_device
from engine.training.oproto.settings import DEFAULTS


@with_settings({"transformer": DEFAULTS["transformer"], "cnn and bilstm": DEFAULTS["cnn"]})
@with_shared(RunOptions)
def train_oproto(
    tasks_dirs: TasksArgument,
    *,
    options: RunOptions,
    keep: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", help="Tasks whose texts keep the vectors that --base gives. Can be repeated."),
    ] = None,
    ancestor: Annotated[
        str | None, typer.Option(metavar="MODEL", help="With --keep: the model that --base was made from.")
    ] = None,
    sample_bots: Annotated[bool, typer.Option("--sample-bots", help="Train on the package's sample bots too.")] = False,
    **given: Any,
) -> None:
    """Meta-train an encoder that rejects out-of-domain text (O-Proto). Run the same command again to resume."""
    from engine.models.lookup import own_model
    from engine.training import bots
    from engine.training.oproto.episodes import check_tasks
    from engine.training.tasks import read_splits, read_tasks, task_files

    if ancestor and not keep:
        raise InputError("--ancestor needs --keep; name the tasks whose texts should keep their vectors")
    encoder, base, valid = options.encoder, options.base, options.valid
    settings = replace(DEFAULTS[encoder], **given)
    tasks, splits = TaskFolders.read(tasks_dirs, options.broad, settings.hold_out), read_splits(valid) if valid else []
    check_tasks(tasks.trained_on, settings)
    kept = [task for path in keep or () for task in read_tasks(path) if task not in tasks.held_out]
    folders = tasks.folders + ([[bot.pooled() for bot in bots.sample_bots("training")]] if sample_bots else [])
    checkpoint, place = checkpoint_beside(options.out, options.finish), pick_device(options.device)

    from engine.training.corpus import corpus_of
    from engine.training.encoders.choice import new_encoder
    from engine.training.oproto.additions import Retention
    from engine.training.oproto.trainer import OProto

    network = new_encoder(encoder, base, settings).to(place)
    earlier = new_encoder(encoder, ancestor, settings).to(place) if ancestor else None
    retention = Retention(network, corpus_of(kept, []), earlier, settings) if kept else None
    run = OProto(network, folders, splits, settings, retention)
    own = own_model(base)
    train_and_export(
        run,
        options,
        checkpoint,
        tasks,
        description=f"O-Proto {encoder}, trained on {', '.join(path.resolve().name for path in tasks_dirs)}",
        method=f"O-Proto with {as_options({'encoder': encoder, **given})}",
        languages=own.card.languages if own else (),
        sources=task_files(keep or ()),
    )
