"""What the journal keeps of a request and its answer, and how users' Python sees it. It knows no scope or route."""
