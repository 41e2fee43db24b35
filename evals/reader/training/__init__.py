"""Rebuilds the local reader's weights. Only this package needs PyTorch."""
