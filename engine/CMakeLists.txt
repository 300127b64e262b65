# From the bottom up: a folder links only to those before it. Nothing here uses Qt.
find_package(fmt REQUIRED GLOBAL)
find_package(nlohmann_json REQUIRED GLOBAL)
find_package(Threads REQUIRED GLOBAL)

add_subdirectory(core)
add_subdirectory(model)
add_subdirectory(exchange)
