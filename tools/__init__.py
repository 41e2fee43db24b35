"""What agents act with: the browser, model clients and local models."""
