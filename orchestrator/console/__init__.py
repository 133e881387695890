"""The console: real traffic, conversations and leads, for product and operators."""
