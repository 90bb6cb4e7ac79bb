"""The order of a crawl: which URL to fetch next."""
