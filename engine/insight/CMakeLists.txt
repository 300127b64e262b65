strata_library(insight
    SOURCES
        CalibrationSet.cpp ChanceLoss.cpp CurveSigns.cpp Diagnosis.cpp Divergence.cpp Examiner.cpp Histogram.cpp
        InputGauge.cpp LayerSigns.cpp Recalibration.cpp Snapshot.cpp SnapshotTaking.cpp Specimens.cpp Watcher.cpp
    PUBLIC strata::data strata::training
    PRIVATE nlohmann_json::nlohmann_json)
