"""From folders to batches of samples: data sets, splits, preprocessing and the cache."""
