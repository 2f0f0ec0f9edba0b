"""Who may change what is stored.

A visitor to a shared server owns what they added. Everyone else is the host, who owns the rest and
may change anything: the command line, Python, and a server that only this machine can reach.
"""

from contextvars import ContextVar

from .errors import InputError

HOST = ""
acting: ContextVar[str] = ContextVar("acting", default=HOST)  # for whom this code runs


def may_change(owner: str) -> bool:
    return acting.get() in (HOST, owner)


def require_own(owner: str, what: str, cure: str = "Ask the host.") -> None:
    if not may_change(owner):
        raise InputError(
            f"Someone else added {what}, so only they or the host can change it. {cure}"
        )


def after_adding_again(owner: str) -> str:
    """What two people added becomes the host's, so that neither can take it from the other."""
    return owner if owner == acting.get() else HOST
