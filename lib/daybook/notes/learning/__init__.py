"""Learning lines for the durable notes from what the user says, with no model."""
