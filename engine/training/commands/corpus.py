"""`fewshot train corpus`."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from engine.errors import Cancelled, InputError
from engine.files import write_atomically
from engine.text import counted, fold
from engine.training.commands.running import DeviceOption, pick_device, tell, watched
from engine.training.packaging.hub import BASE_MODEL, WRITER_MODEL
from engine.training.settings import Settings


def train_corpus(
    tasks_dir: Annotated[Path, typer.Argument(metavar="TASKS_DIR", help="A folder with one labelled file a task.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The new file to write, one text a line.")],
    writer: Annotated[str, typer.Option(help="The language model: a hub name or a folder.")] = WRITER_MODEL,
    student: Annotated[str, typer.Option(help="The model whose words the requests should cover.")] = BASE_MODEL,
    steps: Annotated[int, typer.Option(min=0, help="Batches that the writer first learns from.")] = 200,
    passages: Annotated[int, typer.Option(min=1, help="Passages to write, of about three texts each.")] = 400_000,
    batch: Annotated[int, typer.Option(min=1, help="Passages written at once.")] = 1024,
    hold_out: Annotated[float, typer.Option(min=0, max=0.5, help="As in `train oproto`: these tasks stay unseen.")] = (
        Settings.hold_out
    ),
    without: Annotated[
        list[Path] | None, typer.Option(metavar="DIR", help="Drop texts that occur in these validation or test tasks.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Seeds the learning and the writing.")] = 0,
    device: DeviceOption = "auto",
) -> None:
    """Have a language model write English requests on many subjects, for `train student` to learn on."""
    import numpy as np

    from engine.training.bots import sample_bots
    from engine.training.tasks import hold_out as held_out_from
    from engine.training.tasks import read_splits, read_tasks, task_files

    if out.exists():
        raise InputError(f"{out}: exists; choose another --out, or delete it")
    out.parent.mkdir(parents=True, exist_ok=True)
    tasks, _ = held_out_from(read_tasks(tasks_dir), hold_out)
    taken = {fold(row.text) for folder in without or () for split in read_splits(folder) for row in split.pooled().rows}

    import torch

    from engine.training.distill.writer import Writer
    from engine.training.encoders.transformer import TransformerEncoder

    words = TransformerEncoder.pretrained(student).tokenizer.get_vocab()
    author = Writer(writer, [*tasks, *(bot.pooled() for bot in sample_bots("training"))], words, pick_device(device))
    torch.manual_seed(seed)
    random, written, done = np.random.default_rng(seed), dict[str, str](), 0
    with watched() as (progress, _):
        author.learn(steps, random, progress)
        with suppress(Cancelled):  # Ctrl-C keeps what is written so far
            while count := min(batch, passages - done):
                progress.step("Writing", done, passages)
                written.update((fold(text), text) for text in author.write(count, random))
                done += count
    texts = [text for key, text in written.items() if key not in taken]
    if not texts:
        raise InputError(
            f"{writer}: finished no text in {counted(done, 'passage')}; give it more --steps or --passages"
        )
    write_atomically(out, "".join(f"{text}\n" for text in texts).encode(), task_files([tasks_dir]))
    tell(f"Wrote {counted(len(texts), 'distinct text')} from {counted(done, 'passage')}")
    print(out)
    if done < passages:
        raise Cancelled
