"""The world models. Each stands alone: what two would share lives in a lower layer."""
