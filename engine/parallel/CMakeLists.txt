strata_library(parallel
    PUBLIC strata::data strata::training
    PRIVATE nlohmann_json::nlohmann_json
    EXCEPT MpiTeam.cpp)
target_compile_definitions(strata-parallel PRIVATE STRATA_VERSION="${PROJECT_VERSION}")

# A module, so that Strata starts where MPI is not installed. Its C interface needs no C compiler.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX)
if(MPI_FOUND)
    strata_module(mpi SOURCES MpiTeam.cpp LINKS strata::core MPI::MPI_CXX USES strata::parallel)
    add_dependencies(strata-parallel strata-mpi)
endif()
