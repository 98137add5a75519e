"""What the commands share: flags in, tables out. The heavy parts are imported late."""
