strata_test(OperationsTest LINKS strata::autograd)
