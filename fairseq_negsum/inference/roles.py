"""Who is the customer, and who the agent, by a speaker's label."""

import re

_AGENT = re.compile(r"agent|support|service|representative|rep|operator|advis[eo]r|help ?desk|technician|staff")
_CUSTOMER = re.compile(r"customer|client|caller|visitor|requester|(?:end ?)?user|guest|buyer")


def role(label: str) -> str | None:
    """Labels such as "Customer Support" and "Dana (agent)" are an agent's."""
    words = re.findall(r"help ?desk|end ?user|[a-z]+", label.lower())
    if any(map(_AGENT.fullmatch, words)):
        return "agent"
    return "customer" if any(map(_CUSTOMER.fullmatch, words)) else None
