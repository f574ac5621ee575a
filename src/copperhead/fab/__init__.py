"""What a fab, an assembler and a distributor need, made from data alone."""
