"""`fewshot train`: the only Typer in the engine."""
