tuneOmega: 2
