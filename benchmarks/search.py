"""The compressed index against exact search over the same million pairs: how often the bot says the same."""

import shutil
import tempfile
from argparse import Namespace
from pathlib import Path
from unittest.mock import patch

from benchmarks import scale
from benchmarks.agreement import agreement, replies
from otklik.index import updating

PAIRS = 1_000_000


def measure(data: Path, real_home: Path, options: Namespace) -> dict[str, object]:
    home, _ = scale.built(real_home, PAIRS, options.work)
    usual = replies(data, home)
    with tempfile.TemporaryDirectory() as folder, patch.object(updating, "LARGEST_EXACT", PAIRS):
        # The index that the bot builds for itself in this copy is exact.
        exact = replies(data, shutil.copytree(home, Path(folder, "exact"), ignore=shutil.ignore_patterns("index")))
    return {name: agreement(usual[name], exact[name]) for name in usual}
