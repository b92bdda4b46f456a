"""`otklik serve`"""

import os

import click

from otklik.cli.options import bases_option, home_option, opened_bot


@click.command()
@click.option("--host", metavar="H", help="The address to listen on; 0.0.0.0 for every network.  [default: 127.0.0.1]")
@click.option("--port", metavar="P", type=click.IntRange(0, 65535), help="0 takes any free port.  [default: 8080]")
@bases_option
@home_option
def serve(host: str | None, port: int | None, bases: tuple[str, ...]) -> None:
    """Serve the web widget and the HTTP API, and Telegram when OTKLIK_TELEGRAM__TOKEN is set.

    Ctrl-C or SIGTERM finishes the messages in flight and stops.
    """
    # Before NumPy loads: a reply's products are small, and its threads would wait on the cores of other servers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from otklik.bot import server

    with opened_bot(bases) as bot:
        settings = bot.home.settings.web
        server.run(bot, host or settings.host, settings.port if port is None else port)
