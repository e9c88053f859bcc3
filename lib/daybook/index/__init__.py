"""The derived search index: chunks, keywords and vectors."""
