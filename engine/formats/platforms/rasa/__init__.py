"""Rasa's training data, and the markup within its examples."""
