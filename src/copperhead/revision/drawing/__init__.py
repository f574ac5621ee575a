"""Builds new items in a sheet's habits, and finds room for them."""
