"""A project's files: config, docs, records, git and safe writes."""
