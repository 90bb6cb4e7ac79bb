"""Telling endless runs of empty pages from large real sections."""
