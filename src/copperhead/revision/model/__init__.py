"""The sheets as they are being edited, and the difference that is to be drawn."""
