"""Networks that turn token ids into one vector a text."""
