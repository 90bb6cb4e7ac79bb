"""What changed between two crawls, and what became of old URLs on a new site."""
