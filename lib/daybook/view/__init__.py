"""`daybook view`: one HTML file in which a person can see and check their memory."""
