"""Taking text out of everything that daybook keeps: `forget` and `redact`."""
