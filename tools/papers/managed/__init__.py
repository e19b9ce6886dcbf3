"""Our procedures over Go's math/big, to test what Dosso et al. claim of such libraries. It is no target for users."""
