def try_mutants(a, b):
    pass
