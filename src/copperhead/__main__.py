from copperhead.cli import main

main(prog_name="copperhead")
