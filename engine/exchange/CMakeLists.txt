find_package(ZLIB REQUIRED)

strata_library(exchange
    SOURCES Csv.cpp Safetensors.cpp
    PUBLIC strata::core
    PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)
