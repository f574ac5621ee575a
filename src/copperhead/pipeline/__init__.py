"""The eight stages, from brief to development plan."""
