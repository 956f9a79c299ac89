"""Which priors fit some unlabelled cases best."""
