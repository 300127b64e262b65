strata_test(SweepTest LINKS strata::program strata::sweeps)
strata_test(RunsTabTest LINKS strata::desk)
