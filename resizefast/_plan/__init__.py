"""The work on an image, and running it. Every entry point describes a source, builds a plan and runs it here."""
