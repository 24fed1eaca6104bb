"""Threads and their items, in memory and on disk. Of the other packages it imports only `settings`."""
