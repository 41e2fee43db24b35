"""The ways in which a call ends without a result."""

from http import HTTPStatus


class Refusal(Exception):
    """An error reply. Keyword arguments become its `parameters`."""

    def __init__(self, status, reason=None, **parameters):
        description = HTTPStatus(status).phrase + (f": {reason}" if reason else "")
        super().__init__(description)
        self.status = status
        self.body = {"ok": False, "error_code": status, "description": description}
        if parameters:
            self.body["parameters"] = parameters


class Dropped(Exception):
    """The connection is closed with no reply."""


def require(condition, reason):
    if not condition:
        raise Refusal(400, reason)


def flood(retry_after):
    return Refusal(429, f"retry after {retry_after}", retry_after=retry_after)
