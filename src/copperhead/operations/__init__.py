"""What the commands, the agent's tools and the pipeline all do to a project."""
