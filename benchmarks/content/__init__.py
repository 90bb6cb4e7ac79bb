"""Benchmarks of content pages, and of comparing two crawls."""
