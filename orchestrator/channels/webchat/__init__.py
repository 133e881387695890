"""The chat that a site embeds: the same frames over a websocket or server-sent events."""
