"""Who is the customer, and who the agent, by a speaker's label."""

import re
from functools import lru_cache

_AGENT = re.compile(
    r"agente?|support|service|representative|rep|operator|advis[eo]r|help ?desk|technician|staff|soporte|suporte|"
    r"supporto|atendente|operatore|conseill[eè]re?|kunden(?:dienst|service)|berater(?:in)?|mitarbeiter(?:in)?"
)
_CUSTOMER = r"(?:customer|cliente?|caller|visitor|requester|(?:end ?)?user|buyer|kunde|kundin|usu[aá]rio|utente)"
# It is the label, its first word or its note. In a job's title another word follows, and a team has its "(Guest)".
_A_CUSTOMER = re.compile(rf"\W*(?:guest|{_CUSTOMER})(?![^\W\d_])|.*\b{_CUSTOMER}[\W\d]*$")


@lru_cache(maxsize=1024)
def role(label: str) -> str | None:
    """Labels such as "Customer Support" and "Dana (agent)" are an agent's."""
    if any(map(_AGENT.fullmatch, re.findall(r"help ?desk|[^\W\d_]+", label.lower()))):
        return "agent"
    is_a_job = re.match(
        rf"\W*{_CUSTOMER} (?:success|interface|experience|research\w*|partner|manager)\b", label.lower()
    )
    return "customer" if _A_CUSTOMER.match(label.lower()) and not is_a_job else None
