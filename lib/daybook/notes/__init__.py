"""PROJECT.md and USER.md: proposals, review and history."""
