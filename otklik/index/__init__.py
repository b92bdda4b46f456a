"""FAISS: build, search and keep in step with the database. It knows vectors and ids, not text."""
