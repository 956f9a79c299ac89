"""What has changed between a rule and its refit to new rows."""
