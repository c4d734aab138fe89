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


def set_demo_aside() -> Path:
    """Move the folder of the user's copy out of the way, and return its new place."""
    folder, number = demo_path().parent, 1
    while (aside := folder.with_name(f"demo-{number}")).exists():
        number += 1
    shutil.move(folder, aside)
    return aside


def copy_demo() -> Path:
    """The user's copy, made if need be."""
    folder = demo_path().parent
    folder.mkdir(parents=True, exist_ok=True)
    for source in ORIGINAL.parent.glob("shop*"):
        if not (folder / source.name).exists():
            write_atomically(folder / source.name, source.read_bytes())
    return demo_path()
