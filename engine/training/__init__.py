"""Training, and the only package that imports torch."""
