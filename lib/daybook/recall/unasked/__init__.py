"""The grounds on which auto-recall speaks, and what it says."""
