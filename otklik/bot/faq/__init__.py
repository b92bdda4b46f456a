"""The owner's own answers: reading them, keeping them, and recognising their questions."""
