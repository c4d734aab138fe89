"""The light and the dark theme, and the user's last choice between them."""

from contextlib import suppress

from textual.theme import Theme

from engine.files import write_atomically
from engine.folders import data_folder

DARK = Theme(
    name="fewshot-dark",
    primary="#7aa2f7",
    secondary="#7dcfff",
    accent="#bb9af7",
    success="#8fd18b",
    warning="#e8b86d",
    error="#f7808f",
    foreground="#d5daf0",
    background="#171922",
    surface="#20232f",
    panel="#2a2e3f",
    variables={"muted": "#8d94b3", "faint": "#454b66", "cursor-row": "#33436e"},
)
LIGHT = Theme(
    name="fewshot-light",
    primary="#2a5bc7",
    secondary="#0b7285",
    accent="#7440c9",
    success="#1d7a3a",
    warning="#9a5b00",
    error="#c22a44",
    foreground="#23283a",
    background="#fbfbfd",
    surface="#eef0f6",
    panel="#e0e4ef",
    dark=False,
    variables={"muted": "#636a85", "faint": "#b9bfd3", "cursor-row": "#cfdcfa"},
)
_FILE = "theme-1.txt"


def remembered() -> Theme:
    with suppress(OSError):
        if (data_folder() / _FILE).read_bytes() == LIGHT.name.encode():
            return LIGHT
    return DARK


def remember(theme: Theme) -> None:
    with suppress(OSError):
        data_folder().mkdir(parents=True, exist_ok=True)
        write_atomically(data_folder() / _FILE, theme.name.encode())
