"""`otklik.toml` and the `OTKLIK_*` variables that override it."""

import os
import re
import tomllib
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from otklik.device import Device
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
    music: Name = "джаз"
    film: Name = "«Ирония судьбы»"
    book: Name = "«Мастер и Маргарита»"
    food: Name = "блины"
    drink: Name = "чай с лимоном"
    colour: Name = "зелёный"
    animal: Name = "кошки"
    season: Name = "осень"
    sport: Name = "фигурное катание"
    game: Name = "шахматы"
    hobby: Name = "чтение"
    character: str = ""  # a mined speaker to speak as
    starter: bool = True


class ChatSettings(Struct, frozen=True, forbid_unknown_fields=True):
    seed: int | None = None
    helpline: str = ""  # empty: Russia's


class FaqSettings(Struct, frozen=True, forbid_unknown_fields=True):
    contact: str = ""
    strictness: Annotated[float, Meta(ge=0, le=1)] = 0.5
    encoder: str = ""  # a sentence-transformers model


class DatabaseSettings(Struct, frozen=True, forbid_unknown_fields=True):
    url: str = ""  # empty: SQLite in the home


class HistorySettings(Struct, frozen=True, forbid_unknown_fields=True):
    days: Annotated[float, Meta(ge=0)] = 30  # 0: for ever


class WebSettings(Struct, frozen=True, forbid_unknown_fields=True):
    host: Name = "127.0.0.1"
    port: Annotated[int, Meta(ge=0, le=65535)] = 8080
    origins: tuple[str, ...] = ()
    trusted_proxies: tuple[str, ...] = ("127.0.0.0/8", "::1")
    rate_limit: Annotated[int, Meta(ge=0)] = 60  # requests a minute from one client; 0: no limit
    max_body: Annotated[int, Meta(ge=1024)] = 262_144  # bytes
    title: str = ""  # empty: the persona's name
    greeting: str = ""  # empty: one that suits the persona
    color: str = "#4f46e5"


class TelegramSettings(Struct, frozen=True, forbid_unknown_fields=True):
    token: str = ""
    webhook_url: str = ""  # empty: polling
    api_url: str = "https://api.telegram.org"

    def __repr__(self) -> str:
        return "TelegramSettings(...)"  # without the token


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    device: Device = "auto"
    persona: Persona = Persona()
    characters: dict[str, dict[str, Any]] = {}  # for each speaker, the settings of `Persona` that are known of them
    chat: ChatSettings = ChatSettings()
    faq: FaqSettings = FaqSettings()
    database: DatabaseSettings = DatabaseSettings()
    history: HistorySettings = HistorySettings()
    web: WebSettings = WebSettings()
    telegram: TelegramSettings = TelegramSettings()


def load_settings(path: Path) -> Settings:
    """`[persona] name` is overridden by `OTKLIK_PERSONA__NAME`, `device` by `OTKLIK_DEVICE`, and so on."""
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
        if variable.startswith("OTKLIK_") and (key or section == "device"):
            (values.setdefault(section, {}) if key else values)[key or section] = value
            try:
                _convert(values)
            except msgspec.ValidationError as error:
                raise OtklikError(f"{variable}: {error}") from None
    return _convert(values)


def _convert(values: dict[str, Any]) -> Settings:
    characters = values["characters"] if isinstance(values.get("characters"), dict) else {}
    for persona, key in product([values.get("persona"), *characters.values()], ("gender", "address")):
        if isinstance(persona, dict) and isinstance(persona.get(key), str):  # people write «Вы» with a capital
            persona[key] = persona[key].strip().lower()
    if isinstance(values.get("device"), str):
        values["device"] = values["device"].strip().lower().replace("cuda", "gpu") or "auto"
    for name, known in characters.items():
        try:
            checked = msgspec.convert(known, Persona, strict=False)
        except msgspec.ValidationError as error:
            raise msgspec.ValidationError(f"[characters.{name}]: {error}") from None
        characters[name] = {key: getattr(checked, key) for key in known}
    for key in ("origins", "trusted_proxies"):  # a variable holds a list with commas, or as JSON
        if isinstance(web := values.get("web"), dict) and isinstance(web.get(key), str):
            web[key] = re.findall(r"[^\s,\"']+", re.sub(r"^\[(.*)\]$", r"\1", web[key]))
    return msgspec.convert(values, Settings, strict=False)
