"""Lists of settings times seeds: planned, run on cores or a cluster, and stored run by run."""
