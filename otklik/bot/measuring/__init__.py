"""Measuring the whole bot, through the same calls that its users make."""
