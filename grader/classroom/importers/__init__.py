"""Other systems' questions, translated into quiz files. Nothing of them is run."""
