"""Markup patterns: what makes one page's HTML different from another's.

`tokens` finds those of one tag, `tree` of one element, `page` of a page and `site` of all pages.
`nesting` tells which elements a page has, and `weights` how much each pattern counts.
"""
