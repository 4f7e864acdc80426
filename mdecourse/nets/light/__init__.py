"""The networks of lesson 14, which are built to be quick."""
