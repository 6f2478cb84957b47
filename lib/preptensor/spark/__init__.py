"""Starting Spark and running its jobs. Only Spark jobs import this package."""
