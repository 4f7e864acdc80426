"""The networks of lesson 12, whose encoders are transformers."""
