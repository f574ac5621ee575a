"""copperhead: from a product brief to a verified KiCad design."""
