"""Routes that other projects' own fakes have. Each module has `install(app)`, and nothing imports it."""
