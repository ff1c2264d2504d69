"""The one error that is shown to people."""


class UserError(Exception):
    """One clear sentence that says what to do. Front ends show it as it is, with no traceback."""
