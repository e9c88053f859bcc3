"""Meaning: embedders, the local vectors, and Milvus."""
