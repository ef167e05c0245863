# -- How long an entry is kept.
lifetime: 5m
