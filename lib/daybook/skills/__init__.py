"""Mining routines, and the skill candidates that wait for a person."""
