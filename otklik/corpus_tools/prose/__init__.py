"""Paragraphs of a story to dialogues, whatever file they came from."""
