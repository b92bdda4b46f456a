"""A FAQ in YAML: a list of `question` and `answer`, or questions as keys."""

from collections.abc import Iterator

import yaml

from otklik.bot.faq.entries import Entry, entry, role_of
from otklik.errors import BadFile
from otklik.files import YAML_LOADER, yaml_events
from otklik.tables import MOST_ROWS


def yaml_entries(text: str) -> Iterator[Entry]:
    # The events are gone through first, because building the tree has no limit on its size or depth.
    if sum(1 for _ in yaml_events(text)) > 10 * MOST_ROWS:
        raise BadFile(f"it has more than {MOST_ROWS:,} entries")
    try:
        documents = list(yaml.compose_all(text, YAML_LOADER))
    except yaml.composer.ComposerError as error:  # all that is left to go wrong is an alias or an anchor
        place = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise BadFile(f"{place}put text that starts with * or & in quotation marks") from None
    seen: set[int] = set()
    for document in documents:
        yield from _entries(document, seen)


def _entries(node: yaml.Node, seen: set[int]) -> Iterator[Entry]:
    """Lists and named sections may nest. Each is read once, so an alias can't multiply anything."""
    place = f"line {node.start_mark.line + 1}"
    if id(node) in seen or not node.value:
        return
    seen.add(id(node))
    if isinstance(node, yaml.ScalarNode):
        raise BadFile(f"{place}: expected `- question: …` and `answer: …`, or `question: answer`")
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield from _entries(item, seen)
        return
    fields = [(role_of(_texts(key)[0]), value) for key, value in node.value]
    questions, answers = ([value for role, value in fields if role == wanted] for wanted in ("question", "answer"))
    sections = not answers and all(isinstance(each, yaml.MappingNode) for value in questions for each in value.value)
    if not sections:
        if len(texts := [text for value in answers for text in _texts(value)]) > 1:
            raise BadFile(f"{place}: there are several answers; give one")
        yield entry(place, [text for value in questions for text in _texts(value)], "".join(texts))
        return
    for key, value in node.value:
        if isinstance(value, yaml.ScalarNode):
            yield entry(f"line {key.start_mark.line + 1}", _texts(key), value.value)
        else:
            yield from _entries(value, seen)


def _texts(node: yaml.Node) -> list[str]:
    items = node.value if isinstance(node, yaml.SequenceNode) else [node]
    if not all(isinstance(item, yaml.ScalarNode) for item in items):
        raise BadFile(f"line {node.start_mark.line + 1}: expected text; put text that has a colon in quotation marks")
    return [item.value for item in items] or [""]
