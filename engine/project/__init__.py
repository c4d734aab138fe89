"""Intents, examples and saved tests; edits with undo; the file on disk."""
