strata_test(DataPageTest LINKS Qt6::Network strata::dataset)
