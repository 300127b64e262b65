strata_library(report
    SOURCES Pages.cpp Report.cpp ReportCommand.cpp ReportFacts.cpp
    PUBLIC strata::results)
