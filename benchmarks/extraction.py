"""Reading, filtering and storing prose, without indexing: a tenth of the books, and then all of them."""

import sys
import tempfile
import zipfile
from pathlib import Path

from benchmarks.commands import watch_command
from otklik.corpus_tools.mining import mine
from otklik.database import open_database
from otklik.workers import process_pool


def measure(data: Path, home: Path) -> dict[str, object]:
    result = {}
    with tempfile.TemporaryDirectory() as temporary:
        for archive in sorted((data / "train").glob("books-*.zip")):
            zipfile.ZipFile(archive).extractall(Path(temporary, "books"))
        books = sorted(Path(temporary, "books").iterdir(), key=lambda path: path.stat().st_size)
        for name, files in (("tenth", books[5::10]), ("all", books)):
            figures = watch_command([sys.executable, "-m", __name__, Path(temporary, name), *files])
            megabytes = sum(path.stat().st_size for path in files) / 1e6
            result[name] = figures | {"mb": round(megabytes), "mb_per_second": round(megabytes / figures["seconds"], 1)}
    return result


if __name__ == "__main__":
    folder, *files = map(Path, sys.argv[1:])
    folder.mkdir()
    with process_pool() as pool:
        mine(open_database(folder / "otklik.db"), files, "main", folder / "scratch", pool)
