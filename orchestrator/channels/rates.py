"""How often anyone may write, start a conversation or be handed off. Each worker counts alone."""

from collections import OrderedDict

from pydantic import Field
from starlette.requests import HTTPConnection

from orchestrator.channels.addresses import Addresses
from orchestrator.clock import Clock
from orchestrator.environment import Environ, SettingsGroup
from orchestrator.runner.visitor import Visitor

MOST_KEYS = 50_000
_SECOND = 1_000_000


class RateSettings(SettingsGroup):
    enabled: bool = Field(
        True,
        alias="TRIP_RATE_LIMITS",
        description="False turns off the four rate limits, for load tests; size limits stay.",
    )
    messages: int = Field(
        120,
        alias="TRIP_MESSAGES_PER_MINUTE",
        ge=1,
        description="Inputs that one conversation may send in a minute.",
    )
    address_messages: int = Field(
        3000,
        alias="TRIP_ADDRESS_MESSAGES_PER_MINUTE",
        ge=1,
        description="Inputs that one address may send in a minute, over all its conversations.",
    )
    conversations: int = Field(
        300,
        alias="TRIP_CONVERSATIONS_PER_MINUTE",
        ge=1,
        description="Conversations that one address may start in a minute.",
    )
    handoffs: int = Field(
        200,
        alias="TRIP_HANDOFFS_PER_HOUR",
        ge=1,
        description="Hand-offs from one address in an hour; further customers get WhatsApp.",
    )


class RateLimited(Exception):
    def __init__(self, seconds: int) -> None:
        self.seconds = seconds  # until one more is allowed


class Allowance:
    """So many uses at once for each key, which come back evenly over the period."""

    def __init__(self, uses: int, seconds: int, clock: Clock) -> None:
        self._cost = seconds * _SECOND // uses
        self._most_owed = self._cost * (uses - 1)
        self._clock = clock
        self._whole_at: OrderedDict[str, int] = OrderedDict()  # least recently used first

    def __len__(self) -> int:
        return len(self._whole_at)

    def wait(self, key: str) -> int:
        """Seconds until the next use is allowed: 0 for now."""
        excess = self._whole_at.get(key, 0) - self._now() - self._most_owed
        return max(0, -(-excess // _SECOND))

    def use(self, key: str) -> None:
        now, whole_at = self._now(), self._whole_at
        whole_at[key] = max(whole_at.pop(key, now), now) + self._cost
        while len(whole_at) > MOST_KEYS or next(iter(whole_at.values())) < now:
            whole_at.popitem(last=False)

    def _now(self) -> int:
        return int(self._clock.now().timestamp() * _SECOND)


class Rates:
    def __init__(self, environ: Environ, clock: Clock) -> None:
        settings = RateSettings.load(environ)
        self._addresses = Addresses(environ)
        self.enabled = settings.enabled
        self.messages = Allowance(settings.messages, 60, clock)
        self.address_messages = Allowance(settings.address_messages, 60, clock)
        self.conversations = Allowance(settings.conversations, 60, clock)
        self.handoffs = Allowance(settings.handoffs, 3600, clock)

    def visitor(self, connection: HTTPConnection) -> "LimitedVisitor":
        addresses = self._addresses
        return LimitedVisitor(self, addresses.client(connection), addresses.base_url(connection))


class LimitedVisitor(Visitor):
    def __init__(self, rates: Rates, address: str, base_url: str) -> None:
        self._rates = rates
        self.address = address
        self.base_url = base_url

    def count_conversation(self) -> None:
        """Raises `RateLimited`."""
        self._count((self._rates.conversations, self.address))

    def count_message(self, conversation_id: str) -> None:
        """Raises `RateLimited`."""
        rates = self._rates
        self._count((rates.messages, conversation_id), (rates.address_messages, self.address))

    def may_hand_off(self) -> bool:
        return not (self._rates.enabled and self._rates.handoffs.wait(self.address))

    def count_handoff(self) -> None:
        if self._rates.enabled:
            self._rates.handoffs.use(self.address)

    def _count(self, *uses: tuple[Allowance, str]) -> None:
        """A refusal uses nothing up, so one flooding tab cannot lock out its neighbours."""
        if not self._rates.enabled:
            return
        for allowance, key in uses:
            if seconds := allowance.wait(key):
                raise RateLimited(seconds)
        for allowance, key in uses:
            allowance.use(key)
