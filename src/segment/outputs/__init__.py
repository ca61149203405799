"""Where a result goes: a folder that is replaced whole, and a database table."""
