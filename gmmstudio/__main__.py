from gmmstudio.cli.main import main

raise SystemExit(main())
