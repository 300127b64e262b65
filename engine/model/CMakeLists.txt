strata_library(model
    SOURCES
        Data.cpp
        DataJson.cpp
        Draft.cpp
        Edits.cpp
        Experiment.cpp
        Feature.cpp
        Json.cpp
        LayerCatalogue.cpp
        LayerRules.cpp
        Migration.cpp
        ModelJson.cpp
        Overrides.cpp
        Plan.cpp
        PlanRows.cpp
        ReadyBlocks.cpp
        Schedule.cpp
        Settings.cpp
        SettingsJson.cpp
        SettingsText.cpp
        Training.cpp
        TrainingJson.cpp
    PUBLIC strata::core nlohmann_json::nlohmann_json
    PRIVATE strata::text)
