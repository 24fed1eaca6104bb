"""What the subcommands are made of. No module here is a subcommand, or imports one."""
