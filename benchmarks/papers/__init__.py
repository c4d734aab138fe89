"""Reruns of the O-Proto and DBA papers."""
