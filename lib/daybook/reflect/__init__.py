"""Learning from conversations: the material for a model, and the check of its answer."""
