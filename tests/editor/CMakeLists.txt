strata_test(DocumentTest LINKS strata::session)
strata_test(EditsTest LINKS strata::model)
strata_test(ModelPageTest LINKS Qt6::Svg strata::editor strata::exchange)
