"""The offline half of an audit: which pages to check, and what their results say of the site."""
