"""The web channel: the widget, the HTTP API and its OpenAI-compatible twin."""
