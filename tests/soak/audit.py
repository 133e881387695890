"""Comparing what customers were told, what the specialist got, and what the database holds."""

import json
from collections import Counter, defaultdict

from orchestrator.store import codec
from states.effects import CloseSession, Forward
from tests.support.store import sql, transcript


def audit(database, simulator, customers):
    """Counts of faults, which must all be 0, and counts that describe the run."""
    sessions = defaultdict(list)
    for session in simulator.sessions.values():
        sessions[session.key.partition(":")[0]].append(session)
    faults, facts = Counter(), Counter()
    for customer in customers:
        _audit_transcript(database, customer, faults)
        _audit_relay(database, customer, sessions[customer.id], faults, facts)
        _audit_lead(database, simulator, customer, sessions[customer.id], faults, facts)
        faults["waits of 30 s for a frame"] += customer.stalls
        facts["acknowledged inputs"] += len(customer.acked)
        facts["reconnections"] += customer.connections - 2  # the first, and the audit's
    # A repeated sequence id is refused before the session notes it, so look at the calls too.
    faults["duplicates at the specialist"] += sum(call.status == 400 for call in simulator.calls)
    faults["unfinished turns or relays"] += unfinished(database)
    return dict(faults), dict(sorted(facts.items()))


def unfinished(database):
    query = """SELECT (SELECT count(*) FROM input WHERE turn IS NULL) + (SELECT count(*)
        FROM conversation WHERE owner IS NOT NULL OR state = 'relaying')"""
    return sql(database, query)[0][0]


def _audit_transcript(database, customer, faults):
    stored = transcript(database, customer.id)
    handled = [message["id"] for message in stored if message["author"] == "customer"]
    faults["acknowledged inputs lost"] += len(set(customer.acked) - set(handled))
    faults["inputs handled twice"] += len(handled) - len(set(handled))
    faults["out of order"] += handled != sorted(handled, key=int)
    faults["customers who missed a message or got one twice"] += customer.seen != stored


def _audit_relay(database, customer, sessions, faults, facts):
    arrived = [got.text for session in sessions for got in session.messages if got.sequence > 1]
    faults["duplicates at the specialist"] += len(arrived) - len(set(arrived))
    faults["duplicates at the specialist"] += len(sessions) - len({s.key for s in sessions})
    faults["out of order"] += arrived != sorted(arrived, key=customer.relay_texts.index)
    facts["messages at the specialist"] += len(arrived)

    steps = "SELECT input, effects, marks FROM journal WHERE conversation_id = :id"
    meant, warned = {}, set()
    for number, effects, marks in sql(database, steps, id=customer.id):
        for effect in codec.load_items(effects):
            if isinstance(effect, Forward):
                meant[number] = effect.text
        if "undelivered" in marks:
            warned.add(number)
    missing = {number for number, text in meant.items() if text not in arrived}
    faults["undelivered without the customer's being told"] += len(missing - warned)
    facts["told that a message may not have arrived"] += len(warned & meant.keys())
    facts["of which it had not"] += len(missing)

    rows = sql(database, "SELECT effect FROM closing")
    retrying = {codec.load(CloseSession, effect).session.id for (effect,) in rows}
    left_open = [s for s in sessions if s.open and s.id not in retrying]
    faults["used sessions left open"] += sum(bool(session.messages) for session in left_open)
    facts["empty sessions whose id was lost"] += sum(not s.messages for s in left_open)


def _audit_lead(database, simulator, customer, sessions, faults, facts):
    query = "SELECT key, outcome, payload FROM lead WHERE conversation_id = :id"
    leads = sql(database, query, id=customer.id)
    keys = {key for key, _, _ in leads}
    # With the breaker open, an anonymous customer gets WhatsApp before saying who they are.
    turned_away = not sessions and any("wa.me" in json.dumps(m) for m in customer.seen)
    unaccounted = not (leads or turned_away) or any(s.key not in keys for s in sessions)
    for key, outcome, payload in leads:
        facts[f"leads: {outcome}"] += 1
        unaccounted |= outcome in ("collecting", "relaying") or "@" not in payload
        unaccounted |= outcome == "case_criado" and key not in simulator.cases.records
    faults["leads unaccounted for"] += unaccounted
