strata_test(InsightTest LINKS strata::runs)
strata_test(DiagnosisTest LINKS strata::runs)
strata_test(InsideViewTest LINKS strata::inside)
