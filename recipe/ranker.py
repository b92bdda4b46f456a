"""Retrain the bundled ranker: `python -m recipe.ranker DATA`."""

from otklik.bot.training_text import mined_sources, starter_source
from otklik.cli.display import progress_bars
from otklik.ranker.examples import Examples
from otklik.ranker.model_folder import BUNDLED
from otklik.ranker.network import Network, Shape
from otklik.ranker.training import Plan, train
from recipe import corpus
from recipe.navec_vectors import navec_vectors

REPEATS = {"chats": 3, "scenes": 3}  # they are nearly all the modern talk that there is
STARTER_PAIRS = 25_000


def main() -> None:
    given = corpus.arguments(__doc__, BUNDLED)
    with progress_bars() as progress:
        engine = corpus.mined(given.data, given.work, progress)
        sources = [*mined_sources(engine, None, progress, REPEATS), starter_source(STARTER_PAIRS)]
        examples = Examples.prepare(sources, given.work / "examples", progress)
        network, facts = train(examples, Plan(Shape(), epochs=1), given.work, progress, navec_vectors())
    assert isinstance(network, Network)
    print(f"Model {network.save(given.out, facts).id} is in {given.out}: {facts}")


if __name__ == "__main__":
    main()
