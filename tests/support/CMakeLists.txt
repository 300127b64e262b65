strata_library(support SOURCES Support.cpp PUBLIC Qt6::Test strata::core)
set_source_files_properties(Support.cpp PROPERTIES COMPILE_DEFINITIONS STRATA_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
strata_library(made-up SOURCES MadeUp.cpp PUBLIC strata::model)
