strata_library(editor PUBLIC strata::session PRIVATE Qt6::Svg)
