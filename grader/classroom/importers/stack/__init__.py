"""STACK's questions: Maxima into our language, and response trees into cases."""
