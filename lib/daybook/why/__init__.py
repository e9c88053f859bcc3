"""From a line or a file to the turns that wrote it."""
