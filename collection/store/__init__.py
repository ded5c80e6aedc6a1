"""study.db: the connection, the migrations and every query. Rules and transactions are in the workflow."""
