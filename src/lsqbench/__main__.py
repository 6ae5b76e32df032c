from lsqbench.cli import main

raise SystemExit(main())
