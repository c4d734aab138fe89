"""Model folders: finding one, running it, and caching its vectors."""
