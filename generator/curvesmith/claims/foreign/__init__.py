"""The claims of `verify --object` and `verify --routines`, about code that someone else wrote."""
