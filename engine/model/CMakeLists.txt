# Schemas and their JSON lie below the layers, and the experiment lies above them.
strata_library(settings
    SOURCES Json.cpp Settings.cpp SettingsJson.cpp SettingsText.cpp
    PUBLIC strata::core nlohmann_json::nlohmann_json
    PRIVATE strata::text)

strata_library(model
    SOURCES
        Data.cpp
        DataJson.cpp
        Experiment.cpp
        InitPaths.cpp
        Feature.cpp
        Migration.cpp
        Overrides.cpp
        Schedule.cpp
        Training.cpp
        TrainingJson.cpp
    PUBLIC strata::graph)
