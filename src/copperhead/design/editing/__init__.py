"""Small changes to an intent: the short `forms` make a `patch`, and `patching` applies it."""
