from gmmstudio.cli.main import program

raise SystemExit(program())
