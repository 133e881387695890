"""What a channel knows about the sender of an input, and Trip does not store."""


class Visitor:
    """The default has no limit and no address. A channel overrides what it knows."""

    base_url = ""  # where the sender reached us, for links back to Trip

    def may_hand_off(self) -> bool:
        return True

    def count_handoff(self) -> None:
        """Called when a session is about to be opened."""
