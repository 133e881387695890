"""Whether the customer has an account, and whether they travel or sell travel."""

from orchestrator.understanding.rules.draft import Draft
from states.slots import AccountType, Ask


def read_has_account(draft: Draft) -> None:
    message = draft.message
    asked = Ask.HAS_ACCOUNT in draft.asks
    if asked and message.says("identity.unsure") and not message.says("identity.thinks_not"):
        return
    forgot = asked and message.take_all("identity.forgot_login")
    if message.take_all("identity.no_account") or (asked and message.take_all("identity.new_here")):
        draft.give("has_account", False)
    elif message.take_all("identity.has_account"):
        draft.give("has_account", True)
    elif asked and not message.says("intents.refuse"):
        if message.take_all("identity.customer_already") or forgot:
            draft.give("has_account", True)
        elif message.take_all("identity.bare_no") or message.take_all("identity.some_denial"):
            draft.give("has_account", False)
        elif message.take_all("identity.bare_yes") or "email" in draft.values:
            draft.give("has_account", True)
        elif not message.says("intents.question") and _only_denies(draft):
            draft.give("has_account", False)
    if asked and "has_account" in draft.values:
        message.take_all("identity.new_here")


def _only_denies(draft: Draft) -> bool:
    """A denial in unforeseen words ("nem cheguei a criar") that is about nothing else."""
    message = draft.message
    if "?" in message.vocabulary or message.says("identity.other_denial"):
        return False
    on_topic = message.says("identity.about_joining") or not message.unread()
    return on_topic and bool(message.take_all("identity.any_denial"))


def read_account_type(draft: Draft) -> None:
    message = draft.message
    asked = Ask.ACCOUNT_TYPE in draft.asks
    if not (asked or draft.corrects):
        if draft.known.account_type and not draft.browsing:
            message.take_all("identity.says_agency")
            if message.take_all("identity.not_agency"):
                draft.give("account_type", AccountType.TRAVELLER)
        elif message.take_all("identity.not_agency") or message.take_all("identity.says_personal"):
            draft.give("account_type", AccountType.TRAVELLER)
        elif message.take_all("identity.says_agency"):
            draft.give("account_type", AccountType.AGENCY)
        return
    message.take_all("identity.beside_the_point")
    not_agency = message.take_all("identity.not_agency")
    not_agency += message.take_all("identity.not_business") if asked else []
    not_personal = message.take_all("identity.not_personal")
    personal = message.take_all("identity.says_personal") + message.take_all("identity.personal")
    agency = message.take_all("identity.says_agency") + message.take_all("identity.agency")
    leisure = asked and (message.take_all("identity.leisure") or message.says("identity.own_trip"))
    if asked and message.plain[:1] == ["pf"]:  # anywhere else it is "por favor"
        draft.give("account_type", AccountType.TRAVELLER)
    if personal and agency:
        # "Sou agente, mas a viagem é pessoal": the last counts, if it is set against the first.
        if draft.corrects or "mas" in message.vocabulary:
            last_is_personal = max(hit.end for hit in personal) > max(hit.end for hit in agency)
            kind = AccountType.TRAVELLER if last_is_personal else AccountType.AGENCY
            draft.give("account_type", kind)
    elif agency or not_personal or (asked and "cnpj" in draft.values):
        draft.give("account_type", AccountType.AGENCY)
    elif personal or not_agency or leisure:
        draft.give("account_type", AccountType.TRAVELLER)
