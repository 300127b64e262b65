find_package(ZLIB REQUIRED)

strata_library(exchange
    SOURCES
        Csv.cpp Destination.cpp ForeignFile.cpp ModelMetadata.cpp PyTorchScript.cpp Safetensors.cpp
    PUBLIC strata::model
    PRIVATE ZLIB::ZLIB)
