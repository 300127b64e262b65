strata_test(ExchangeTest LINKS strata::exchange)
