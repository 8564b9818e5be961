"""The LTI 1.3 protocol: keys, registration, launches and scores."""
