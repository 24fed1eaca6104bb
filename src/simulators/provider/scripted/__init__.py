"""A scenario's `routes`, and the default answers that are written in the same way. It knows no built-in route."""
