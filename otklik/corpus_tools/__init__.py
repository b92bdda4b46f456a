"""Files to dialogues, through the filters, into the database."""
