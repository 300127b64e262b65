strata_test(ReplicasTest LINKS strata::parallel strata::made-up)
