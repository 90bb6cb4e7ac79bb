"""The web as a browser reads it: URLs, sites, responses and markup. No socket is opened."""
