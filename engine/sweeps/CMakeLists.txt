strata_library(sweeps
    SOURCES Axis.cpp Results.cpp RunSettings.cpp Statistics.cpp Sweep.cpp SweepJson.cpp Trials.cpp
    PUBLIC strata::runs
    PRIVATE nlohmann_json::nlohmann_json)
