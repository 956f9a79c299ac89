"""The Evaluate workspace: one page of results, which grows by a section for each thing that the user asks."""
