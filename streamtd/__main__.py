from streamtd.cli import main

raise SystemExit(main())
