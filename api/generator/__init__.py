"""Writes everything that follows from the API description in api/*.toml."""
