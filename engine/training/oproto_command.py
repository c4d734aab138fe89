"""`fewshot train oproto`."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from engine.errors import Cancelled
from engine.training.hub import BASE_MODEL
from engine.training.oproto_settings import DEFAULTS, EncoderName
from engine.training.options import flag, with_settings
from engine.training.running import DeviceOption, OutOption, checkpoint_beside, pick_device, tell, watched


def _words(name: str, value: Any) -> list[str]:
    if isinstance(value, bool):
        return [flag(name if value else f"no_{name}")]
    return [flag(name), str(value)]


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
    description: Annotated[str, typer.Option(help="One line for the model picker.")] = "",
    device: DeviceOption = "auto",
    finish: Annotated[bool, typer.Option("--finish", help="Write the model from the checkpoint as it stands.")] = False,
    **options: Any,
) -> None:
    """Meta-train an encoder that rejects out-of-domain text (O-Proto). Run the same command again to resume."""
    from engine.models.lookup import remember_model
    from engine.training.episodes import check_tasks, hold_out
    from engine.training.tasks import read_splits, read_tasks

    given = {name: value for name, value in options.items() if value is not None}
    settings = replace(DEFAULTS[encoder], **given)
    tasks, splits = read_tasks(tasks_dir), read_splits(valid) if valid else []
    check_tasks(tasks, settings)
    tasks, held_out = hold_out(tasks, settings)
    checkpoint = checkpoint_beside(out, finish)

    from engine.training.encoders.choice import new_encoder
    from engine.training.export import export_model
    from engine.training.oproto import OProto, Standing

    place = pick_device(device)
    run = OProto(new_encoder(encoder, base, settings).to(place), tasks, splits, settings)
    if checkpoint.exists():
        run.resume(checkpoint)
        tell(f"Resuming from step {run.standing.step:,} of {checkpoint}")
    with watched() as (progress, bar):

        def on_step(standing: Standing) -> None:
            bar.note = f"loss {standing.loss:.3f}"
            if standing.step % settings.validate_every == 0:
                best = f", best merit {standing.best_merit:.4f} at {standing.best_step:,}" if splits else ""
                tell(f"step {standing.step:,}: {bar.note}{best}")

        try:
            standing = run.finish() if finish else run.run(checkpoint, progress, on_step)
            bar.note = ""
            chosen = [word for name, value in {"encoder": encoder, **given}.items() for word in _words(name, value)]
            provenance = {
                "method": f"O-Proto with {shlex.join(chosen)}",
                "base": Path(base).name if Path(base).exists() else base,
                "tasks": f"{len(tasks)} trained on; held out: {', '.join(task.name for task in held_out) or 'none'}",
                "steps": f"{standing.step:,} on {place.type}, of which step {standing.best_step:,} was kept",
            }
            export_model(
                run.encoder,
                out,
                name=out.resolve().name,
                description=description or f"O-Proto {encoder}, trained on {tasks_dir.resolve().name}",
                provenance=provenance,
                tasks=tasks,
                held_out=held_out,
                progress=progress,
            )
        except Cancelled:
            tell(
                f"Stopped at step {run.standing.step:,}. Run the command again to go on, or add --finish to keep this."
            )
            raise
    checkpoint.unlink(missing_ok=True)
    remember_model(out)
    print(out)
