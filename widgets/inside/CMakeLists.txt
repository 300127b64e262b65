strata_library(inside
    SOURCES HistogramChart.cpp InsideView.cpp LayerHistory.cpp LayerTable.cpp RateChart.cpp RateTestPanel.cpp
    PUBLIC strata::charts strata::runs
    PRIVATE strata::session)
