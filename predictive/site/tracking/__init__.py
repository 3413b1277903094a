"""Automatic dependency tracking: what a call read from the site, and whether that changed."""
