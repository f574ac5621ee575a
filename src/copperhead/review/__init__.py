"""The review page: a design and all that the gates say of it, in one HTML file."""
