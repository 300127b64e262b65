strata_library(desk SOURCES Desk.cpp PUBLIC strata::desktop strata::support)

strata_test(TrainPageTest LINKS strata::desk)
strata_test(WindowTest LINKS strata::desk)
