"""What an unchanged rule cost on labelled cases, and what has changed since it was made."""
