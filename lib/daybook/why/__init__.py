"""From a line of code to the turns that wrote it."""
