find_package(Qt6 REQUIRED GLOBAL COMPONENTS Network)

strata_library(dataset PUBLIC strata::samples strata::session strata::suggest strata::viewer PRIVATE Qt6::Network)
