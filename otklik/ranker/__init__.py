"""Text to vectors and scores: features, the network, training and evaluation."""
