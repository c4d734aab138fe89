"""The Adapt tab: adapt to a corpus, label its most useful lines, and discover missing intents."""
