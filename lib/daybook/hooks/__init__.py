"""What hosts run."""
