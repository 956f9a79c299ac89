"""The one reader of data tables. It loads polars, so import it only when a table is wanted."""
