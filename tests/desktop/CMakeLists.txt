strata_library(desk SOURCES Desk.cpp PUBLIC strata::desktop strata::support)

strata_test(TrainPageTest LINKS strata::desk)
strata_test(WindowTest LINKS strata::desk)
strata_test(RunLifeTest LINKS strata::desk)
add_dependencies(RunLifeTest strata-cli)
