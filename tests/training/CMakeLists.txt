strata_test(EvaluatorTest LINKS strata::training strata::made-up)
strata_test(TrainerTest LINKS strata::training strata::made-up)
strata_test(ProbeTest LINKS strata::training strata::made-up)
strata_test(OutputActivationTest LINKS strata::training strata::made-up)
