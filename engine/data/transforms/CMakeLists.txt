strata_library(transforms PUBLIC strata::experiment strata::formats)
target_compile_options(strata-transforms PRIVATE ${vectorised})
