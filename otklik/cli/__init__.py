"""The `otklik` command. Each command imports what it needs when it runs, so that none waits for another's libraries."""

import gc
import io
import sys
from concurrent.futures import BrokenExecutor
from typing import Any

import click

from otklik.cli import bases, chat, evaluate, mine, models, running, serve, status, teach, train
from otklik.cli.display import remark
from otklik.cli.options import home_option
from otklik.errors import OtklikError, is_disk_full
from otklik.workers import RARE_COLLECTIONS


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        """Turn what a user can act on into one line, without a traceback."""
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            remark("\nStopped. What was finished is saved; run the same command again to go on.")
            ctx.exit(130)
        except BrokenPipeError:
            raise  # Click ends quietly
        except OSError as error:
            cause = ": ".join(map(str, filter(None, (error.filename, error.strerror or error))))
            if is_disk_full(error):
                cause = f"the disk is full ({cause}). What was finished is saved; make room and run the command again"
            raise click.ClickException(cause) from None
        except BrokenExecutor:
            raise click.ClickException(
                "a worker was killed, perhaps for lack of memory; run the command again"
            ) from None
        except OtklikError as error:
            raise click.ClickException(str(error)) from None
        except Exception as error:
            from sqlalchemy.exc import DBAPIError

            from otklik.database import first_line

            if isinstance(error, DBAPIError):
                raise click.ClickException(f"the database failed: {first_line(error)}") from None
            raise


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="otklik")
@home_option
def otklik() -> None:
    """A Russian chatbot that picks its replies from lines that you can read, trace and delete.

    \b
    Start with:
      otklik chat             talk to it now
      otklik mine books/      give it more to say
      otklik teach faq.xlsx   give it your own answers
      otklik serve            put it on a web page and in Telegram
    """


for command in (
    chat.chat,
    mine.mine,
    teach.teach,
    serve.serve,
    running.admin,
    running.why,
    running.ban,
    running.unanswered,
    bases.export,
    bases.remove,
    status.status,
    bases.init,
    train.train,
    models.model,
    models.words,
    evaluate.evaluate,
):
    otklik.add_command(command)


def main() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # pipes carry UTF-8 whatever the locale
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    gc.set_threshold(RARE_COLLECTIONS)
    otklik(prog_name="otklik")
