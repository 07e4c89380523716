"""What a model predicts. A target owns its head, loss, metrics and decoding."""
