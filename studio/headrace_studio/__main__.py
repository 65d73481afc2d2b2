from headrace_studio import main

raise SystemExit(main())
