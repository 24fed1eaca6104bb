"""The subcommands that run no turn. They import no front end."""
