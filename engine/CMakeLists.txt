# From the bottom up: a folder links only to those before it. Nothing here uses Qt.
find_package(fmt REQUIRED GLOBAL)
find_package(nlohmann_json REQUIRED GLOBAL)
find_package(Threads REQUIRED GLOBAL)

add_subdirectory(core)
add_subdirectory(model)
add_subdirectory(data)
add_subdirectory(compute)
add_subdirectory(cpu)
add_subdirectory(network)
add_subdirectory(training)
add_subdirectory(exchange)
add_subdirectory(runs)
