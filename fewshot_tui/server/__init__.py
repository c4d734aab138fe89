"""The HTTP server behind `fewshot serve`."""
