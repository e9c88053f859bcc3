"""The files of one project's memory: where they are, their format, and safe ways to write them."""
