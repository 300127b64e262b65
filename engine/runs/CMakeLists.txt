strata_library(runs
    SOURCES
        Checkpoint.cpp Continuation.cpp Departure.cpp EarlyEnd.cpp Export.cpp FalseStart.cpp History.cpp Inference.cpp
        Job.cpp Journal.cpp Lineage.cpp LogFile.cpp MetricsFile.cpp Orders.cpp Overwriting.cpp OwnUnits.cpp Pacer.cpp
        Preparation.cpp RateTest.cpp Recovery.cpp Run.cpp RunFolder.cpp RunFollower.cpp RunJson.cpp RunLabel.cpp
        RunLock.cpp RunRecord.cpp RunWriter.cpp Speedometer.cpp StartingScale.cpp TrainedModel.cpp TrainingLoop.cpp
        Validation.cpp Weights.cpp
    PUBLIC strata::data strata::insight strata::model strata::parallel strata::training
    PRIVATE strata::exchange strata::onnx strata::tensorboard nlohmann_json::nlohmann_json)
set_source_files_properties(Preparation.cpp PROPERTIES COMPILE_DEFINITIONS STRATA_VERSION="${PROJECT_VERSION}")
