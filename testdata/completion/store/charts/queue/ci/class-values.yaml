classB: fast
