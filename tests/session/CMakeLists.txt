strata_test(HandOverTest LINKS strata::runner)
strata_test(RunFollowerTest LINKS strata::runs)
