"""Every command and HTTP endpoint on a small and a large input: `python -m benchmarks DATA --only interfaces`."""
