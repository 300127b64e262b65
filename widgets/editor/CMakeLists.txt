strata_library(editor PUBLIC strata::diagram strata::session strata::suggest)
