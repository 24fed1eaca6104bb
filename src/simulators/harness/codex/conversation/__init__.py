"""A conversation with the model, told to a `Listener`. It imports no front end and no subcommand."""
