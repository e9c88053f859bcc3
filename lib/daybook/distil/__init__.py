"""Skill candidates: mining, review and installation."""
