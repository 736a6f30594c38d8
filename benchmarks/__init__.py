"""Run these from the top of a checkout, as `python -m benchmarks.NAME`. docs/performance.md has their results."""
