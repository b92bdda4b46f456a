"""Timed cues to dialogues, whatever file they came from."""
