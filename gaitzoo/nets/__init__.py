"""Networks from samples to an embedding, as plain `nn.Module`s."""
