"""`python -m fewshot_tui.cli`, for where the `fewshot` script is not on the path."""

from fewshot_tui.cli import main

raise SystemExit(main())
