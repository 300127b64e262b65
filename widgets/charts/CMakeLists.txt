find_package(QCustomPlotQt6 REQUIRED)

strata_library(charts
    PRIVATE strata::common strata::exchange QCustomPlotQt6::QCustomPlotQt6 Qt6::Concurrent Qt6::Svg)
target_compile_definitions(strata-charts PRIVATE QCUSTOMPLOT_USE_LIBRARY)
