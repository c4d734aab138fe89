"""Dialogs that several screens share. Each is dismissed with its answer, or with None on Esc."""
