"""What `train oproto` and `train student` share: their options, and the way from a run to a model folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from engine.errors import Cancelled
from engine.training.commands.running import (
    DescriptionOption,
    DeviceOption,
    FinishOption,
    OutOption,
    origin,
    tell,
    watched,
)
from engine.training.packaging.hub import BASE_MODEL
from engine.training.settings import EncoderName

if TYPE_CHECKING:
    from engine.training.loop import Loop, Status
    from engine.training.tasks import Task

TasksArgument = Annotated[
    list[Path], typer.Argument(metavar="TASKS_DIR...", help="Folders with one labelled file a task.")
]


@dataclass(frozen=True)
class RunOptions:
    out: OutOption
    encoder: Annotated[EncoderName, typer.Option(help="The network that turns a text into a vector.")] = "transformer"
    valid: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Tasks to choose the best step on: subfolders with a train and a test file."),
    ] = None
    base: Annotated[
        str,
        typer.Option(
            help="A bundled model, a folder or a hub name to start from. For cnn and bilstm, a GloVe file too."
        ),
    ] = BASE_MODEL
    broad: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="DIR", help="Tasks whose labels cover every text, as topics do, to calibrate on. Can be repeated."
        ),
    ] = None
    description: DescriptionOption = ""
    device: DeviceOption = "auto"
    finish: FinishOption = False


@dataclass(frozen=True)
class TaskFolders:
    folders: list[list["Task"]]
    """The tasks to train on, folder by folder."""
    held_out: list["Task"]
    broad: list["Task"]
    files: list[Path]

    @classmethod
    def read(cls, paths: Sequence[Path], broad: Sequence[Path] | None, share: float) -> "TaskFolders":
        from engine.training.tasks import check_labels, hold_out, read_tasks, task_files

        read = {path: read_tasks(path) for path in dict.fromkeys([*paths, *(broad or ())])}
        check_labels(list(chain(*read.values())))
        parts = [hold_out(read[path], share) for path in paths]
        held_out = [task for _, held in parts for task in held]
        broad_tasks = [task for path in broad or () for task in read[path]]
        return cls([kept for kept, _ in parts], held_out, broad_tasks, task_files(read))

    @property
    def trained_on(self) -> list["Task"]:
        return list(chain(*self.folders))


def train_and_export(
    run: "Loop",
    options: RunOptions,
    checkpoint: Path,
    tasks: TaskFolders,
    *,
    description: str,
    method: str,
    word_bits: int = 8,
    languages: Sequence[str] = (),
    sources: Sequence[Path] = (),
) -> None:
    """`description` stands in for the user's. `sources` are the files that were learned from besides the tasks."""
    from engine.models.lookup import remember_model
    from engine.training.packaging.export import export_model

    out, finish = options.out, options.finish
    with watched() as (progress, bar):

        def on_step(status: "Status") -> None:
            bar.note = f"loss {status.loss:.3f}"
            if status.step % run.settings.validate_every == 0:
                best = f", best validation score {status.best_score:.4f} at {status.best_step:,}" if run.valid else ""
                tell(f"step {status.step:,}: {bar.note}{best}")

        run.open(checkpoint)  # refuses another run's before the slow work
        if not finish:
            run.prepare(progress)
        run.start()
        if checkpoint.exists():
            run.resume(checkpoint)
            tell(f"Resuming from step {run.status.step:,} of {checkpoint}")
        try:
            status = run.finish() if finish else run.run(checkpoint, progress, on_step)
            bar.note, device = "", run.weights[0].device.type
            held_out = ", ".join(task.name for task in tasks.held_out)
            provenance = {
                "method": method,
                "base": origin(options.base),
                "tasks": f"{len(tasks.trained_on)} trained on; held out: {held_out or 'none'}",
                "steps": f"{status.step:,} on {device}, of which step {status.best_step:,} was kept",
            }
            export_model(
                run.encoder,
                out,
                name=out.resolve().name,
                description=options.description or description,
                provenance=provenance,
                tasks=tasks.trained_on,
                held_out=tasks.held_out,
                broad=tasks.broad,
                word_bits=word_bits,
                languages=languages,
                sources=[*tasks.files, *sources],
                progress=progress,
            )
        except Cancelled:
            tell(f"Stopped at step {run.status.step:,}. Run the command again to go on, or add --finish to keep this.")
            raise
    checkpoint.unlink(missing_ok=True)
    remember_model(out)
    print(out)
