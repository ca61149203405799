"""The workspace and the processes around a run. Importing it loads no heavy library."""
