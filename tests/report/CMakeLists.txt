strata_test(ReportTest LINKS strata::report)
