strata_test(DocumentTest LINKS strata::session)
strata_test(EditsTest LINKS strata::model)
