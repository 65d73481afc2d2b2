from headrace.values.problems import FlowError, refuse


class FollowsFromAnother(Exception):
    """A query reads one that is at fault, which has been reported already."""


def fault(message: str, at: int) -> FlowError:
    """Its span starts at that offset of the whole text."""
    return refuse(message, span=(at, at))
