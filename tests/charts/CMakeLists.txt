strata_test(ChartTest LINKS strata::charts)
