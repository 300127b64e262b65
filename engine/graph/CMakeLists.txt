strata_library(graph
    SOURCES Draft.cpp Edits.cpp Model.cpp ModelJson.cpp OutputActivations.cpp Plan.cpp PlanRows.cpp ReadyBlocks.cpp
    PUBLIC strata::layers)
