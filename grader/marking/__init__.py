"""The steps from a request to its result: plan, assemble, cases, merge."""
