# -- The most keys that are kept.
maxKeys: 1000
