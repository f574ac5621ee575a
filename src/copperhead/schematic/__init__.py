"""The schematic engine."""
