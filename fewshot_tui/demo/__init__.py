"""The demo project, of which the user works on a copy."""

import shutil
from pathlib import Path

from engine.files import write_atomically
from engine.folders import data_folder

ORIGINAL = Path(__file__).with_name("shop.toml")


def demo_path() -> Path:
    return data_folder() / "demo" / ORIGINAL.name


def demo_is_changed() -> bool:
    return demo_path().exists() and demo_path().read_bytes() != ORIGINAL.read_bytes()


def copy_demo(*, afresh: bool = False) -> Path:
    """The user's copy, made if need be. Starting afresh sets the old copy's folder aside, and deletes nothing."""
    folder = demo_path().parent
    if afresh and folder.exists():
        number = 1
        while (aside := folder.with_name(f"demo-{number}")).exists():
            number += 1
        shutil.move(folder, aside)
    folder.mkdir(parents=True, exist_ok=True)
    for source in ORIGINAL.parent.glob("shop*"):
        if not (folder / source.name).exists():
            write_atomically(folder / source.name, source.read_bytes())
    return demo_path()
