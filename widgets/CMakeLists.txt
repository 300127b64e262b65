# From the bottom up: a folder links only to those before it, and no page links to another.
find_package(Qt6 6.4 REQUIRED GLOBAL COMPONENTS Concurrent PrintSupport Svg Widgets)

set(CMAKE_AUTOMOC ON)

add_subdirectory(common)
add_subdirectory(charts)
add_subdirectory(samples)
add_subdirectory(session)
add_subdirectory(results)
add_subdirectory(inside)
add_subdirectory(report)
add_subdirectory(editor)
add_subdirectory(monitor)
add_subdirectory(compare)
add_subdirectory(dataset)
add_subdirectory(inspect)
