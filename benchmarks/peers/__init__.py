"""Otklik beside other systems on the same pairs and messages: `python -m benchmarks DATA --only peers`."""
