"""The one definition of done."""
