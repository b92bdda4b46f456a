"""`otklik eval`"""

from pathlib import Path
from statistics import fmean

import click

from otklik.cli.display import progress_bars, table
from otklik.cli.options import home_option, home_path, json_option


@click.group("eval")
@home_option
def evaluate() -> None:
    """Measure the model."""


@evaluate.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--model", "folder", type=click.Path(exists=True, file_okay=False, path_type=Path), help="A model's folder."
)
@json_option
@home_option
def ranking(files: tuple[Path, ...], folder: Path | None, as_json: bool) -> None:
    """1-of-100 accuracy of the home's model beside BM25, in per cent.

    Each line of a file is {"context": [oldest, ..., last], "reply": ...}. Each context is scored against the replies
    of its block of 100 lines; a tie among n counts 1/n, and lines after the last whole block are left out. BM25 gets
    the better of one and three context turns.
    """
    import msgspec

    from otklik.bot.model_choice import model_in_use
    from otklik.home import Home
    from otklik.ranker.evaluation import Comparison, compare, read_examples
    from otklik.ranker.model import Model

    sets = {str(file): read_examples(file) for file in files}
    model = Model(folder or model_in_use(Home(home_path())))
    results: dict[str, Comparison] = {}
    with progress_bars() as progress:
        for name, examples in sets.items():
            progress("Ranking", len(results), len(sets))
            results[name] = compare(model, examples)
    ratios = [result.ratio for result in results.values() if result.ratio is not None]
    mean_ratio = fmean(ratios) if ratios else None
    if as_json:
        click.echo(msgspec.json.encode({"model": model.card.id, "sets": results, "mean_ratio": mean_ratio}))
        return
    rows: list[tuple[object, ...]] = [
        (name, each.examples, f"{each.model:.1f}", f"{each.bm25:.1f}", _ratio(each.ratio))
        for name, each in results.items()
    ]
    table(
        ["Set", "Pairs", "Model", "BM25", "Ratio"], rows + [("Mean", "", "", "", _ratio(mean_ratio))] * (len(rows) > 1)
    )


def _ratio(ratio: float | None) -> str:
    return "-" if ratio is None else f"{ratio:.2f}"
