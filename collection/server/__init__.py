"""`serve`: the site, Mephisto and the background jobs, put together."""
