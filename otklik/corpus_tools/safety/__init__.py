"""What makes a line unsafe to say: a check of its words, and a classifier for abuse that has none of them."""
