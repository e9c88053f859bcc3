"""Conversations and pieces of work. They are derived from the journals, and need no index."""
