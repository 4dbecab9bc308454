"""Side-by-side timings. See `python -m benchmarks.speed --help`."""
