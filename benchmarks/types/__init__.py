"""Benchmarks of page types."""
