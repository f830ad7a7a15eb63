"""Reading the records of tables, graphs, dumps and services."""
