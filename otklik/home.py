"""A home: the folder with one bot's settings, database, index and own model."""

import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_data_path

from otklik.errors import OtklikError
from otklik.settings import load_settings


class Home:
    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = Path(path or os.environ.get("OTKLIK_HOME") or user_data_path("otklik")).expanduser().absolute()
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)  # it will hold people's chats
        except OSError as error:
            raise OtklikError(f"can't use {self.path} as the home: {error.strerror}") from None
        self.settings_file = self.path / "otklik.toml"
        self.settings = load_settings(self.settings_file)
        self.database_url = self.settings.database.url or self.path / "otklik.db"
        self.index = self.path / "index"
        self.models = self.path / "models"
        self.training = self.path / "training"
        self.scratch = self.path / "scratch"
        self.write_lock = FileLock(self.path / "write.lock")
        """Held by whoever changes the bases, the index or the model. Readers never wait for it."""

    def admin_secret(self, renew: bool = False) -> str:
        """What opens the owner's page. It is made when first needed."""
        path = self.path / "admin.secret"
        if renew or not path.exists() or len(path.read_bytes().strip()) < 16:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(24), "ascii")
        return path.read_text("ascii", "replace").strip()

    @contextmanager
    def writing(self, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
        try:
            held = self.write_lock.acquire(blocking=False)
        except Timeout:
            on_wait()
            held = self.write_lock.acquire()
        with held:
            yield

    @contextmanager
    def training_alone(self) -> Iterator[None]:
        """Two runs would overwrite each other's checkpoint."""
        try:
            held = FileLock(self.path / "training.lock").acquire(blocking=False)
        except Timeout:
            raise OtklikError("another `otklik train` is running in this home") from None
        with held:
            yield
