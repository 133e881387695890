"""Prometheus metrics. With several workers, `trip serve` points them all at one directory."""

from prometheus_client import Counter, Gauge, Histogram

TURN_SECONDS = Histogram(
    "trip_turn_seconds",
    "From an input's start to its last message, by the state it began in",
    ["state"],
    buckets=(0.005, 0.025, 0.1, 0.5, 1, 2.5, 5, 10, 30, 60),
)
TRANSITIONS = Counter("trip_transitions", "Transitions taken", ["transition"])
RESULTS = Counter("trip_handoff_results", "Hand-offs that ended", ["moment", "status", "outcome"])
FALLBACKS = Counter("trip_fallbacks", "WhatsApp links given", ["cause"])
BUGS = Counter("trip_bugs", "Unexpected exceptions that a turn survived")
RECOVERED_TURNS = Counter("trip_recovered_turns", "Unfinished turns that were taken up again")
DATABASE_FAILURES = Counter("trip_database_failures", "Transactions lost to an outage or full disk")
BREAKER_OPEN = Gauge(
    "trip_breaker_open",
    "1 while calls to a specialist are suspended",
    ["specialist"],
    multiprocess_mode="livemax",
)
MODEL_CALLS = Counter("trip_model_calls", "Model calls", ["purpose", "result"])
MODEL_TOKENS = Counter("trip_model_tokens", "Model tokens", ["direction"])
