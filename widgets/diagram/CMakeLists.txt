strata_library(diagram PUBLIC strata::common strata::network PRIVATE Qt6::Svg)
