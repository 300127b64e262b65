strata_library(parallel
    SOURCES Follower.cpp HostCollective.cpp Lineup.cpp MpiJob.cpp Replica.cpp Replicas.cpp ThreadTeam.cpp
    PUBLIC strata::data strata::training
    PRIVATE nlohmann_json::nlohmann_json Threads::Threads)
set_source_files_properties(Follower.cpp PROPERTIES COMPILE_DEFINITIONS STRATA_VERSION="${PROJECT_VERSION}")

# A module, so that Strata starts where MPI is not installed. Its C interface needs no C compiler.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX)
if(MPI_FOUND)
    strata_module(mpi SOURCES MpiTeam.cpp LINKS strata::core MPI::MPI_CXX)
    add_dependencies(strata-parallel strata-mpi)
endif()
