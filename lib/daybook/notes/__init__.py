"""The durable notes: proposing lines, and a person's decision on them."""
