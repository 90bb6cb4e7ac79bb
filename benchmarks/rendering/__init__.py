"""Benchmarks of rendering, on sites built from npm. docs/rendering.md has the results."""
