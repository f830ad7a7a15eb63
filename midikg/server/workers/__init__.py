"""Work that is done in processes which the server can kill: queries, piano rolls and the map."""
