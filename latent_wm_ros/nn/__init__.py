"""What the methods share: network blocks, the training loop, model files and devices."""
