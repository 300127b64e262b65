strata_test(CoreTest LINKS strata::core)
