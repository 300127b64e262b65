strata_test(InspectionTest LINKS strata::inspection)
strata_test(EvaluateTest LINKS strata::program strata::runs)
strata_test(InspectPageTest LINKS strata::inspect)
