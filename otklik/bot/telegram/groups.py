"""What a group's admins have set. These calls wait for the database."""

from sqlalchemy import Engine, delete, insert, select

from otklik.database import writing
from otklik.schema import telegram_groups


def chance(engine: Engine, group: int) -> float:
    """Of joining in unasked, in per cent."""
    with engine.connect() as connection:
        return float(connection.scalar(select(telegram_groups.c.chance).filter_by(id=group)) or 0)


def set_chance(engine: Engine, group: int, percent: float) -> None:
    with writing(engine) as connection:
        connection.execute(delete(telegram_groups).filter_by(id=group))
        if percent:
            connection.execute(insert(telegram_groups).values(id=group, chance=percent))


def move(engine: Engine, group: int, new_id: int) -> None:
    """Telegram announces a migration more than once, so this is safe to repeat."""
    if percent := chance(engine, group):
        set_chance(engine, new_id, percent)
        set_chance(engine, group, 0)
