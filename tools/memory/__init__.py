"""Memory's local models: search by words and meaning, and the trained heads that file facts without a key."""
