"""`otklik eval`"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from otklik.cli.display import print_json, progress_bars, remark, table
from otklik.cli.options import (
    FILE,
    NEW_FILE,
    bases_option,
    home_option,
    home_path,
    json_option,
    opened_bot,
    opened_home,
)

if TYPE_CHECKING:
    from otklik.ranker.comparison import Comparison
    from otklik.ranker.evaluation import Example
    from otklik.ranker.model import Model

files_argument = click.argument("files", nargs=-1, type=FILE)
encoder_option = click.option(
    "--encoder", "encoders", multiple=True, metavar="NAME", help="Add a sentence-transformers model. Repeatable."
)


@click.group("eval")
@home_option
def evaluate() -> None:
    """Measure the model and the bot.

    Each line of a FILE is {"context": [oldest, ..., last], "reply": ...}. With no FILE, the pairs come from the mined
    sources that `otklik train` holds out.
    """


@evaluate.command()
@files_argument
@bases_option
@encoder_option
@click.option(
    "--model", "folder", type=click.Path(exists=True, file_okay=False, path_type=Path), help="A model's folder."
)
@click.option("--quick", is_flag=True, help="Only the model, its towers and BM25.")
@json_option
@home_option
def ranking(
    files: tuple[Path, ...],
    bases: tuple[str, ...],
    encoders: tuple[str, ...],
    folder: Path | None,
    quick: bool,
    as_json: bool,
) -> None:
    """Recall and MRR of the model beside its baselines, in per cent.

    Each context is scored against the replies of its block of 100 lines; a tie among n counts 1/n, and lines after the
    last whole block are left out. Each baseline gets the better of one and three context turns.
    """
    from otklik.bot.measuring.rows import mean_ratio, ratio_rows, system_rows

    sets, model = _sets(files, bases), _model(folder)
    results = _compare(model, sets, encoders, quick)
    if as_json:
        print_json({"model": model.card.id, "sets": results, "mean_ratio": mean_ratio(results)})
        return
    for name, each in results.items():
        click.echo(name)
        _show(system_rows(each.systems))
    _show(ratio_rows(results), last=True)


@evaluate.command("bot")
@files_argument
@bases_option
@json_option
@home_option
def whole_bot(files: tuple[Path, ...], bases: tuple[str, ...], as_json: bool) -> None:
    """Echoes, repeats, fallbacks and variety of the bot's replies, and the model's bias. Nothing is stored."""
    from otklik.bot.measuring.bias import bias
    from otklik.bot.measuring.conduct import conduct
    from otklik.bot.measuring.rows import bias_rows, conduct_rows

    sets = _sets(files, bases, fewest=1)
    with opened_bot(bases) as bot:
        rates, shifts = {name: conduct(bot, examples) for name, examples in sets.items()}, bias(bot)
    if as_json:
        print_json({"sets": rates, "bias": shifts})
    else:
        _show(conduct_rows(rates))
        _show(bias_rows(shifts))


@evaluate.command()
@files_argument
@bases_option
@encoder_option
@click.option("--out", type=NEW_FILE, default="report.html", show_default=True)
@home_option
def report(files: tuple[Path, ...], bases: tuple[str, ...], encoders: tuple[str, ...], out: Path) -> None:
    """What `ranking` and `bot` measure, with plots and the worst mistakes, as one HTML file."""
    from otklik.bot.measuring import bias, conduct, report
    from otklik.files import replacing

    sets, model = _sets(files, bases), _model(None)
    with replacing(out) as file, opened_bot(bases) as bot:
        rankings = _compare(model, sets, encoders, quick=False)
        rates = {name: conduct.conduct(bot, examples) for name, examples in sets.items()}
        file.write(report.report(model.card.id, rankings, rates, bias.bias(bot)).encode(errors="replace"))
    click.echo(out)


@evaluate.command()
@files_argument
@bases_option
@click.option("--out", type=NEW_FILE, default="sheet.csv", show_default=True)
@click.option("--count", type=click.IntRange(1), default=300, show_default=True, help="Contexts to draw.")
@click.option("--seed", type=int, help="Draw the same contexts again.  [default: new ones]")
@home_option
def sheet(files: tuple[Path, ...], bases: tuple[str, ...], out: Path, count: int, seed: int | None) -> None:
    """Write the bot's replies, shuffled with those of BM25 search, for a judge who doesn't know which are which."""
    from otklik.bot.measuring.sheet import key_of, write_sheet

    if out.exists():
        raise click.ClickException(f"{out} exists and may hold a judge's work; delete it or give another --out")
    examples = [example for each in _sets(files, bases, fewest=1).values() for example in each]
    with opened_bot(bases) as bot:
        rows = write_sheet(bot, examples, count, seed, out)
    click.echo(
        f"{out} has {rows} replies. Put 1 or 0 under 'sensible' (it makes sense after the message) and 'specific' (it "
        f"wouldn't fit most other messages), without opening {key_of(out)}. Then run: otklik eval judged {out}"
    )


@evaluate.command()
@click.argument("filled", metavar="SHEET", type=FILE)
@click.option("--key", type=FILE, help="Written with the sheet.  [default: beside it]")
@click.option(
    "--judge", default="model", type=click.Choice(["model", "human"]), show_default=True, help="Who labelled it."
)
@json_option
@home_option
def judged(filled: Path, key: Path | None, judge: str, as_json: bool) -> None:
    """Score a sheet that a judge has filled in."""
    from otklik.bot.measuring.rows import verdict_rows
    from otklik.bot.measuring.sheet import key_of, score_sheet

    verdicts = score_sheet(filled, key or key_of(filled))
    if as_json:
        print_json({"labels": f"{judge}-labelled", "systems": verdicts})
    else:
        _show(verdict_rows(verdicts, judge), last=True)


@evaluate.command()
@click.argument("tests", required=False, type=FILE, metavar="[TABLE]")
@json_option
@home_option
def faq(tests: Path | None, as_json: bool) -> None:
    """Count right, wrong and refused answers to the taught topics.

    TABLE has test questions with the answers that they should get; an empty one marks a message that should get no
    taught answer. Without it, each taught question is left out and asked in turn.
    """
    from otklik.bot.faq.taught import Taught
    from otklik.bot.measuring import faq
    from otklik.bot.measuring.rows import faq_tables, mistake_rows

    table_rows = faq.read_tests(tests) if tests else None
    with opened_bot() as bot:
        if not (taught := Taught.of(bot.home, bot.engine)):
            raise click.ClickException("nothing is taught yet: run `otklik teach` first")
        strictness = bot.home.settings.faq.strictness
        found = faq.faq_figures(faq.asked(bot, taught, table_rows) if table_rows else faq.left_out(taught, strictness))
    if as_json:
        print_json(found)
        return
    for rows in faq_tables(found):
        _show(rows)
    if found.mistakes:
        _show(mistake_rows(found), last=True)


def _sets(files: Sequence[Path], bases: Sequence[str], fewest: int = 100) -> dict[str, list["Example"]]:
    from otklik.bot.training_text import held_out_examples
    from otklik.ranker.evaluation import read_examples

    if files:
        return {str(file): read_examples(file, fewest) for file in files}
    with opened_home() as (_, engine):
        return {"held-out sources": held_out_examples(engine, bases or None, fewest)}


def _model(folder: Path | None) -> "Model":
    from otklik.bot.model_choice import model_in_use
    from otklik.home import Home
    from otklik.ranker.model import Model

    return Model(folder or model_in_use(Home(home_path())))


def _compare(
    model: "Model", sets: dict[str, list["Example"]], encoders: Sequence[str], quick: bool
) -> dict[str, "Comparison"]:
    from otklik.bot.measuring.rows import overlap_warning
    from otklik.ranker.comparison import compare

    results: dict[str, Comparison] = {}
    with progress_bars() as progress:
        for name, examples in sets.items():
            progress("Ranking", len(results), len(sets))
            results[name] = compare(model, examples, encoders, quick)
            if warning := overlap_warning(name, results[name]):
                remark(f"Warning: {warning}")
    return results


def _show(rows: Sequence[Sequence[str]], last: bool = False) -> None:
    table(rows[0], rows[1:])
    if not last:
        click.echo()
