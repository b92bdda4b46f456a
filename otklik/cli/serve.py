"""`otklik serve`"""

import click

from otklik.cli.display import progress_bars
from otklik.cli.options import home_option, home_path


@click.command()
@click.option("--host", metavar="H", help="The address to listen on; 0.0.0.0 for every network.  [default: 127.0.0.1]")
@click.option("--port", metavar="P", type=click.IntRange(0, 65535), help="0 takes any free port.  [default: 8080]")
@click.option("--base", "bases", multiple=True, metavar="NAME", help="Use only this base. Repeatable.")
@home_option
def serve(host: str | None, port: int | None, bases: tuple[str, ...]) -> None:
    """Serve the web widget and the HTTP API, and Telegram when OTKLIK_TELEGRAM__TOKEN is set.

    Ctrl-C or SIGTERM finishes the messages in flight and stops.
    """
    from otklik.bot import Bot, server

    with progress_bars() as progress:
        bot = Bot.open(home_path(), bases=bases or None, progress=progress)
    with bot:
        settings = bot.home.settings.web
        server.run(bot, host or settings.host, settings.port if port is None else port)
