strata_test(ResumeTest LINKS strata::exchange strata::runs)
strata_test(RunFolderTest LINKS strata::runs)
strata_test(RunTest LINKS strata::exchange strata::runs)
strata_test(TemplatesTest LINKS strata::runs)
