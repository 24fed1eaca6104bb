"""What comes over HTTP, whatever the wire: bodies, keys, origins, and clients that leave. It knows no scope."""
