"""Dialogflow's two editions."""
