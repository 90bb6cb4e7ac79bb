"""Content pages: which pages the site's owner would count, and which are variants of them."""
