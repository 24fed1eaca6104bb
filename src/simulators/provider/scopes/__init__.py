"""A scope, all that it remembers between requests, and the scopes of one server. It answers no request itself."""
