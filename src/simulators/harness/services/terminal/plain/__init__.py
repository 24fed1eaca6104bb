"""The plain screen. It copies no CLI, only ever appends, and imports no library."""
