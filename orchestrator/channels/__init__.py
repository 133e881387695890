"""The ways in: the webchat, and other agents over A2A."""
