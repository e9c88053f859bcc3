"""The three layers of recall: search, expand and transcript."""
