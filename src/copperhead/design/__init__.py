"""The intent, and the circuit that it resolves to."""
