"""What a crawl may fetch, and what it makes of the answers."""
