"""The local tier: small models that run on this machine, with no key."""
