strata_library(hub
    PUBLIC strata::exchange
    PRIVATE strata::formats nlohmann_json::nlohmann_json
    EXCEPT download/Curl.cpp download/OpenSsl.cpp)

find_package(PkgConfig REQUIRED)
pkg_check_modules(DownloadLibraries REQUIRED IMPORTED_TARGET libcurl>=7.85 libcrypto)
strata_module(download SOURCES download/Curl.cpp download/OpenSsl.cpp LINKS strata::core PkgConfig::DownloadLibraries)
target_compile_definitions(strata-download PRIVATE STRATA_VERSION="${PROJECT_VERSION}")
add_dependencies(strata-hub strata-download)
