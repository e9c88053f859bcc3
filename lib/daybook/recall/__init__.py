"""Finding memories: ranking, the three layers, wake-up and auto-recall."""
