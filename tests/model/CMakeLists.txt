strata_test(ExperimentTest LINKS strata::made-up)
strata_test(ManualTest LINKS strata::model)
strata_test(PlanTest LINKS strata::made-up)
strata_test(InitPathsTest LINKS strata::made-up)
