"""`otklik.toml` and the `OTKLIK_*` variables that override it."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from otklik.errors import BadFile, OtklikError
from otklik.files import read_text

EXAMPLE = Path(__file__).with_name("example.toml")

Name = Annotated[str, Meta(min_length=1, max_length=100)]


class Persona(Struct, frozen=True, forbid_unknown_fields=True):
    name: Name = "Мирра"
    gender: Literal["female", "male"] = "female"
    age: Annotated[int, Meta(ge=1)] = 27
    city: Name = "Казань"
    address: Literal["вы", "ты"] = "вы"


class DatabaseSettings(Struct, frozen=True, forbid_unknown_fields=True):
    url: str = ""  # empty: SQLite in the home


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    persona: Persona = Persona()
    database: DatabaseSettings = DatabaseSettings()


def load_settings(path: Path) -> Settings:
    """`[persona] name` is overridden by `OTKLIK_PERSONA__NAME`, and so on for every setting."""
    try:
        values: dict[str, Any] = {}
        if path.exists():
            with path.open("rb") as file:
                values = tomllib.loads(read_text(file))
        _convert(values)
    except (BadFile, tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise OtklikError(f"{path}: {error}") from None
    for variable, value in os.environ.items():
        section, _, key = variable.removeprefix("OTKLIK_").lower().partition("__")
        if variable.startswith("OTKLIK_") and key:
            values.setdefault(section, {})[key] = value
            try:
                _convert(values)
            except msgspec.ValidationError as error:
                raise OtklikError(f"{variable}: {error}") from None
    return _convert(values)


def _convert(values: dict[str, Any]) -> Settings:
    for key in ("gender", "address"):  # people write «Вы» with a capital
        if isinstance(persona := values.get("persona"), dict) and isinstance(persona.get(key), str):
            persona[key] = persona[key].strip().lower()
    return msgspec.convert(values, Settings, strict=False)
