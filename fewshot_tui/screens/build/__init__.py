"""The Build tab: edit intents and examples, probe, and move the threshold."""
