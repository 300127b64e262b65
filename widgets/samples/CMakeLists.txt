strata_library(samples SOURCES SampleGrid.cpp Tile.cpp PUBLIC strata::common strata::data)
