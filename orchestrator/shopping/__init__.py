"""Selling the catalogue: narrowing a search, and answering from products and the FAQ."""
