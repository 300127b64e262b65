strata_test(DiffTest LINKS strata::compare strata::made-up)
strata_test(ListingTest LINKS strata::compare strata::made-up)
strata_test(ModelsTabTest LINKS strata::desk)
