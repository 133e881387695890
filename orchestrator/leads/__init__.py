"""Leads: finding them, exporting them, and pushing their Cases."""
