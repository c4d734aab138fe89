"""How good a classifier is, and what to fix in its examples."""
