"""The Salesforce sales agent: its client, the Case that it is given, and the operator's tools."""
