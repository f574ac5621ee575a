"""KiCad's file formats, libraries and command line."""
