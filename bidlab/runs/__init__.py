"""From settings and seeds to stored runs, for any experiment."""
