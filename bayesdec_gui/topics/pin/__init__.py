"""What has changed since a rule was pinned."""
