"""From a folder of runs to statistics, tables, figures and a page."""
