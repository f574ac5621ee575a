"""From a schematic that a person drew to the intent that describes it."""
