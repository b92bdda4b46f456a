"""The size of what a system needs installed."""

from collections.abc import Iterable
from importlib.metadata import Distribution, distribution
from importlib.util import find_spec
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def closure(needs: Iterable[str]) -> dict[str, Distribution]:
    """These and all that they require, with only the extras that are asked for."""
    seen, waiting = set(), list(map(Requirement, needs))
    while waiting:
        wanted = waiting.pop()
        for extra in ("", *wanted.extras):
            if (key := (canonicalize_name(wanted.name), extra)) not in seen:
                seen.add(key)
                required = map(Requirement, distribution(wanted.name).requires or ())
                waiting += (each for each in required if not each.marker or each.marker.evaluate({"extra": extra}))
    return {name: distribution(name) for name, _ in sorted(seen)}


def files_of(installed: Distribution) -> list[Path]:
    """An editable installation lists none of its package's own files."""
    listed = [Path(file.locate()).resolve() for file in installed.files or ()]
    if '"editable": true' in (installed.read_text("direct_url.json") or ""):
        listed += Path(find_spec(installed.name).origin).parent.rglob("*")
    return listed


def megabytes(files: Iterable[Path]) -> int:
    """Without bytecode, which depends on what has been run."""
    return round(sum(path.stat().st_size for path in set(files) if path.is_file() and path.suffix != ".pyc") / 1e6)
