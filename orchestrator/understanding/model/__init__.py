"""The optional language model: it proposes, and the code here decides."""
