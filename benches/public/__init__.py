"""Every public function, class and command, timed on a small and on a large input."""
