"""From a host's turns to journal entries and transcript copies."""
