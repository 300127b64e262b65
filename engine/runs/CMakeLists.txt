strata_library(runs
    SOURCES
        Checkpoint.cpp Inference.cpp Job.cpp MetricsFile.cpp Pacer.cpp Preparation.cpp RateTest.cpp Run.cpp RunFolder.cpp
        RunJson.cpp RunLabel.cpp RunLock.cpp RunRecord.cpp RunWriter.cpp TrainedModel.cpp TrainingLoop.cpp
        Validation.cpp Weights.cpp
    PUBLIC strata::data strata::insight strata::model strata::training
    PRIVATE strata::exchange strata::parallel strata::tensorboard nlohmann_json::nlohmann_json)
set_source_files_properties(Preparation.cpp PROPERTIES COMPILE_DEFINITIONS STRATA_VERSION="${PROJECT_VERSION}")
