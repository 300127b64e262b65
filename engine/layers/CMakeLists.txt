file(GLOB types CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} types/*.cpp)

strata_library(layers
    SOURCES Catalogue.cpp LayerRule.cpp OnnxWriter.cpp PyTorchWriter.cpp Recurrence.cpp Weights.cpp Windows.cpp ${types}
    PUBLIC strata::autograd strata::settings)
