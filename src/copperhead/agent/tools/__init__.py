"""The tools that an author works with. They import no model library, so any front end can serve them."""
