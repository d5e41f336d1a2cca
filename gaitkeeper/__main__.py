from gaitkeeper.cli import main

main(prog_name="gaitkeeper")
