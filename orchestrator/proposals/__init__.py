"""Proposal PDFs."""
