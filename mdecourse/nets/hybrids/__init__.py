"""The networks of lesson 13, which have both convolution and attention."""
