strata_test(GradientTest SOURCES ReferenceLayers.cpp ReferenceLosses.cpp LINKS strata::training strata::made-up)
strata_test(NetworkTest LINKS strata::network strata::made-up)
strata_test(FusionTest LINKS strata::network strata::made-up)
