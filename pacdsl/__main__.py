from pacdsl.apps.cli import main

main(prog_name="pacdsl")
