"""Few-shot intent classification with out-of-domain detection: everything but the interfaces."""
