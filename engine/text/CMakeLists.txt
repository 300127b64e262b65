find_package(ICU REQUIRED GLOBAL COMPONENTS i18n uc)

strata_library(text
    SOURCES Encoding.cpp
    PUBLIC strata::core
    PRIVATE ICU::i18n ICU::uc)
