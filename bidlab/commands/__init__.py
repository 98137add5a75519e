"""One module per subcommand: flags in, tables out. They import the heavy parts late."""
