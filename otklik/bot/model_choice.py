"""Which model a home uses. It keeps its own copy, so that a new release never forces its index to be rebuilt."""

import shutil
from pathlib import Path

from otklik.files import replacing
from otklik.home import Home
from otklik.ranker.model_folder import BUNDLED, CARD, read_card

CURRENT = "current"


def model_in_use(home: Home) -> Path:
    try:
        return home.models / (home.models / CURRENT).read_text("ascii", "replace").strip()
    except FileNotFoundError:
        return BUNDLED


def keep_copy(home: Home, folder: Path) -> Path:
    """Copy a model into the home. The card goes last, so a folder that has one is complete."""
    copy = home.models / read_card(folder).id
    if copy.resolve() != folder.resolve():
        for path in sorted(filter(Path.is_file, folder.iterdir()), key=lambda path: path.name == CARD):
            with path.open("rb") as source, replacing(copy / path.name) as target:
                shutil.copyfileobj(source, target)
    return copy


def mark_in_use(home: Home, copy: Path) -> None:
    with replacing(home.models / CURRENT) as file:
        file.write(copy.name.encode())
