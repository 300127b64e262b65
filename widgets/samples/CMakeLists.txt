strata_library(samples SOURCES Caption.cpp SampleGrid.cpp Tile.cpp PUBLIC strata::common strata::data)
