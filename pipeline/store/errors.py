"""What the store raises. Both are sentences for people, so a front end may simply show them."""

from jamline.models.errors import UserError


class StoreUnavailable(UserError):
    """The database is locked, full or away. Storing a clip, a line or a vote is safe to repeat."""


class NotFound(UserError):
    """It does not exist, or lies outside the scope: the two are never told apart."""
