"""Run the command as `python -m bidlab`."""

from bidlab.cli import main

raise SystemExit(main())
