"""Whether a row is on sale: active, published, visible and in stock."""

import re
from functools import lru_cache

from orchestrator.text import fold

_YES = re.compile(r"sim|s|si|yes|y|true|verdadeiro|v|1|x|ok|on|[✓✔✅☑]\ufe0f?")
_NO = re.compile(r"nao|n|no|false|falso|f|0|off|[✗✘❌☐]")
_ON = re.compile(
    r"(ativ[oa]|ativad[oa]|active|activo|publicad[oa]|publish(ed)?|public[oa]?|visivel|visible"
    r"|disponivel|available|habilitad[oa]|enabled|live|online|no ar|(a|em) venda|vendendo|abert[oa]"
    r"|open|on sale|em estoque|in ?stock|(on ?)?backorder|catalog|search|ultimas vagas|novo|new"
    r"|destaque|featured|sob consulta|confirmado|vigente|liberado|sim|yes)\b.*"
)
_OFF = re.compile(
    r"(inativ[oa]|desativad[oa]|inactive|inactivo|disabled|desabilitad[oa]|ocult[oa]|hidden|draft"
    r"|rascunho|privad[oa]|private|pendente|pending|arquivad[oa]|archived|unlisted|unpublished"
    r"|despublicad[oa]|esgotad[oa]|lotad[oa]|sold ?out|out ?of ?stock|sem (estoque|vagas?)|fora d"
    r"[eo]|indisponivel|unavailable|suspens[oa]|suspended|pausad[oa]|paused|encerrad[oa]|closed"
    r"|cancelad[oa]|cancell?ed|descontinuad[oa]|discontinued|excluid[oa]|deleted|trash|em breve"
    r"|coming soon|offline|retired|expired|bloquead[oa]|nao|not)\b.*|-1"
)
_STATE = re.compile(
    r"(?P<on>ativo|active|publicado|disponivel|available|in ?stock|em estoque)|inativo|inactive"
    r"|rascunho|draft|esgotado|sold ?out|out ?of ?stock|sem estoque|indisponivel|unavailable"
)
_INVERTED = ("hidden", "draft", "sold_out")


@lru_cache(maxsize=1024)
def stated_state(text: str) -> bool | None:
    """For "Estado" and "Disponibilidade", which mostly hold a region and the days."""
    state = _STATE.fullmatch(fold(text).replace("_", " "))
    return bool(state["on"]) if state else None


@lru_cache(maxsize=1024)
def allows_sale(name: str, header: str, text: str) -> bool:
    """An empty cell does. Raise ValueError for a value that says neither."""
    plain = fold(text).replace("_", " ")
    if not plain.strip("-–—"):
        return True
    if name in ("stock", "in_stock", "available") and re.fullmatch(r"-?\d+([.,]\d+)?", plain):
        return float(plain.replace(",", ".")) > 0
    if _YES.fullmatch(plain) or _NO.fullmatch(plain):
        return bool(_YES.fullmatch(plain)) != (name in _INVERTED)
    if name in _INVERTED and plain.startswith(("sim", "yes", "nao", "no")):
        return plain.startswith("n")
    if _OFF.fullmatch(plain):
        return False
    if _ON.fullmatch(plain) or name in ("stock", "available"):  # "ilimitado", "todos os dias"
        return True
    raise ValueError(f"{text!r} under {header!r} is neither on nor off; write Sim or Não")
