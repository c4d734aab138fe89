"""The failures that interfaces report to people instead of raising."""


class InputError(Exception):
    """Something the user can mend. The message is one line: the file, the place and the remedy."""


class Cancelled(Exception):
    """Long work stopped because its `Progress` was cancelled."""
