"""What the pages show. These typeset and read mathematics, so they run in helper processes."""
