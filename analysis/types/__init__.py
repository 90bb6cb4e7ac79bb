"""Page types: the content pages that one template made. The method is in docs/types.md."""
