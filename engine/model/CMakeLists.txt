strata_library(model
    SOURCES
        Data.cpp
        DataJson.cpp
        Experiment.cpp
        Json.cpp
        LayerCatalogue.cpp
        LayerRules.cpp
        ModelJson.cpp
        Overrides.cpp
        Plan.cpp
        Schedule.cpp
        Settings.cpp
        SettingsJson.cpp
        SettingsText.cpp
        Training.cpp
        TrainingJson.cpp
    PUBLIC strata::core nlohmann_json::nlohmann_json)
