"""Segments and components in a marketer's words and units."""
