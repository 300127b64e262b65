find_package(ICU REQUIRED GLOBAL COMPONENTS i18n uc)

strata_library(text PRIVATE strata::core ICU::i18n ICU::uc)
