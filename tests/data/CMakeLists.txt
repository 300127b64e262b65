find_package(Qt6 REQUIRED COMPONENTS Gui)

add_library(strata-data-fixtures STATIC Fixtures.cpp Fuzzing.cpp Volumes.cpp)
target_include_directories(strata-data-fixtures PUBLIC .)
target_link_libraries(strata-data-fixtures
    PUBLIC strata::data strata::support Qt6::Gui
    PRIVATE PkgConfig::DataLibraries ZLIB::ZLIB)

strata_test(FormatsTest LINKS strata-data-fixtures)
strata_test(SourcesTest LINKS strata-data-fixtures nlohmann_json::nlohmann_json)
strata_test(TablesTest LINKS strata-data-fixtures nlohmann_json::nlohmann_json)
strata_test(ManifestsTest LINKS strata-data-fixtures)
strata_test(PipelineTest LINKS strata-data-fixtures)
strata_test(SplitsTest LINKS strata-data-fixtures)
strata_test(VolumesTest LINKS strata-data-fixtures)
strata_test(FolderRolesTest LINKS strata-data-fixtures)
strata_test(CheckTest LINKS strata-data-fixtures PkgConfig::ArchiveLibraries)

add_executable(fuzz-data FuzzData.cpp)
target_link_libraries(fuzz-data PRIVATE strata-data-fixtures)
set_target_properties(fuzz-data PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
