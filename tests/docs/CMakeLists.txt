find_package(Qt6 REQUIRED COMPONENTS Gui)

strata_test(ExamplesTest SOURCES Manual.cpp LINKS strata::model strata::program Qt6::Gui)
