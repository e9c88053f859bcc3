"""What every layer needs and none owns: files, paths, text and size limits."""
