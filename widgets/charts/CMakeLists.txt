find_package(QCustomPlotQt6 REQUIRED)

strata_library(charts
    SOURCES Annotations.cpp Chart.cpp ChartCard.cpp FigureExport.cpp LineChart.cpp Plot.cpp ScatterChart.cpp Series.cpp
    PUBLIC strata::common
    PRIVATE QCustomPlotQt6::QCustomPlotQt6 Qt6::Concurrent Qt6::Svg strata::exchange)
target_compile_definitions(strata-charts PRIVATE QCUSTOMPLOT_USE_LIBRARY)
