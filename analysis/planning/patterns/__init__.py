"""Markup patterns: what makes one page's HTML different from another's."""
