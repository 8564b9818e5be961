"""Everything that is kept in Redis. Every key expires."""
