"""`fewshot train oproto`."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from engine.errors import Cancelled, InputError
from engine.progress import Progress
from engine.training.bar import Bar
from engine.training.hub import BASE_MODEL
from engine.training.oproto_settings import DEFAULTS, EncoderName
from engine.training.options import flag, with_settings
from engine.training.running import DeviceOption, OutOption, checkpoint_beside, pick_device, tell, watched

if TYPE_CHECKING:
    from engine.training.loop import Loop, Standing


def _words(name: str, value: Any) -> list[str]:
    if isinstance(value, bool):
        return [flag(name if value else f"no_{name}")]
    return [flag(name), str(value)]


def _origin(source: str) -> str:
    return Path(source).name if Path(source).exists() else source


def _train(run: "Loop", checkpoint: Path, finish: bool, progress: Progress, bar: Bar) -> "Standing":
    def on_step(standing: "Standing") -> None:
        bar.note = f"loss {standing.loss:.3f}"
        if standing.step % run.settings.validate_every == 0:
            best = f", best merit {standing.best_merit:.4f} at {standing.best_step:,}" if run.valid else ""
            tell(f"step {standing.step:,}: {bar.note}{best}")

    if checkpoint.exists():
        run.resume(checkpoint)
        tell(f"Resuming from step {run.standing.step:,} of {checkpoint}")
    try:
        return run.finish() if finish else run.run(checkpoint, progress, on_step)
    except Cancelled:
        tell(f"{run.STAGE} stopped at step {run.standing.step:,}.")
        raise
    finally:
        bar.note = ""


@with_settings({"transformer": DEFAULTS["transformer"], "cnn and bilstm": DEFAULTS["cnn"]})
def train_oproto(
    tasks_dir: Annotated[Path, typer.Argument(metavar="TASKS_DIR", help="A folder with one labelled file a task.")],
    out: OutOption,
    encoder: Annotated[EncoderName, typer.Option(help="The network that turns a text into a vector.")] = "transformer",
    valid: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Tasks to choose the best step on: subfolders with a train and a test file."),
    ] = None,
    base: Annotated[
        str, typer.Option(help="The model to start from: a hub name or a folder. For cnn and bilstm, a GloVe file too.")
    ] = BASE_MODEL,
    student: Annotated[
        str | None, typer.Option(help="Distil the trained encoder into this smaller model, and keep only that.")
    ] = None,
    corpus: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="With --student: unlabeled texts to learn on. Can be repeated."),
    ] = None,
    description: Annotated[str, typer.Option(help="One line for the model picker.")] = "",
    device: DeviceOption = "auto",
    finish: Annotated[bool, typer.Option("--finish", help="Write the model from the checkpoint as it stands.")] = False,
    **options: Any,
) -> None:
    """Meta-train an encoder that rejects out-of-domain text (O-Proto). Run the same command again to resume."""
    from engine.formats.texts import read_texts
    from engine.models.lookup import remember_model
    from engine.training.bots import sample_bots
    from engine.training.episodes import check_tasks, hold_out
    from engine.training.tasks import read_splits, read_tasks

    given = {name: value for name, value in options.items() if value is not None}
    settings = replace(DEFAULTS[encoder], **given)
    tasks, splits = read_tasks(tasks_dir), read_splits(valid) if valid else []
    check_tasks(tasks, settings)
    tasks, held_out = hold_out(tasks, settings)
    if corpus and not student:
        raise InputError("--corpus is what a student learns on; give --student too")
    unlabeled = [text for path in corpus or () for text in read_texts(path)]
    if student:  # the background and the calibration come from such bots, so the student must read them well
        unlabeled += [row.text for bot in sample_bots("training") for row in bot.pooled().rows]
    checkpoint = checkpoint_beside(out, finish)
    student_checkpoint = checkpoint.with_suffix(".student-checkpoint")

    from engine.training.distillation import Distillation, corpus_of
    from engine.training.encoders.choice import new_encoder
    from engine.training.export import export_model
    from engine.training.oproto import OProto

    place = pick_device(device)
    run = OProto(new_encoder(encoder, base, settings).to(place), tasks, splits, settings)
    pupil = new_encoder("transformer", student, settings).to(place) if student else None
    with watched() as (progress, bar):
        try:
            standing = _train(run, checkpoint, finish, progress, bar)
            if pupil:
                lessons = Distillation(pupil, run.encoder, corpus_of(tasks, unlabeled), settings)
                if not (stop := finish and student_checkpoint.exists()):
                    lessons.prepare(progress)
                learnt = _train(lessons, student_checkpoint, stop, progress, bar)
            chosen = [word for name, value in {"encoder": encoder, **given}.items() for word in _words(name, value)]
            provenance = {
                "method": f"O-Proto with {shlex.join(chosen)}",
                "base": _origin(base),
                "tasks": f"{len(tasks)} trained on; held out: {', '.join(task.name for task in held_out) or 'none'}",
                "steps": f"{standing.step:,} on {place.type}, of which step {standing.best_step:,} was kept",
            }
            if student:
                provenance["student"] = f"{_origin(student)}, {learnt.step:,} steps, {len(unlabeled):,} unlabeled texts"
            export_model(
                pupil or run.encoder,
                out,
                name=out.resolve().name,
                description=description or f"O-Proto {encoder}, trained on {tasks_dir.resolve().name}",
                provenance=provenance,
                tasks=tasks,
                held_out=held_out,
                progress=progress,
            )
        except Cancelled:
            tell("Run the command again to go on, or add --finish to keep this.")
            raise
    checkpoint.unlink(missing_ok=True)
    student_checkpoint.unlink(missing_ok=True)
    remember_model(out)
    print(out)
