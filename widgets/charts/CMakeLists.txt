find_package(QCustomPlotQt6 REQUIRED)

strata_library(charts
    SOURCES Annotations.cpp Chart.cpp ChartCard.cpp LineChart.cpp Plot.cpp Series.cpp
    PUBLIC strata::common
    PRIVATE QCustomPlotQt6::QCustomPlotQt6)
target_compile_definitions(strata-charts PRIVATE QCUSTOMPLOT_USE_LIBRARY)
