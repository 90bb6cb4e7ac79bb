"""Chromium, driven by Playwright. No module here imports Playwright before a page needs it."""
