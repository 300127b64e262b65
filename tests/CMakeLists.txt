find_package(Qt6 REQUIRED COMPONENTS Test)

add_subdirectory(support)
add_subdirectory(core)
add_subdirectory(exchange)
add_subdirectory(editor)
add_subdirectory(charts)
