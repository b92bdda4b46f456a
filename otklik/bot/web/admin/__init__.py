"""The owner's page at /admin."""
