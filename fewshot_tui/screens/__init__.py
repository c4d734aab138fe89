"""The screens, their tabs and their dialogs."""
