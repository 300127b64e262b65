# From the bottom up: a folder links only to those before it, and no page links to another.
find_package(Qt6 6.4 REQUIRED GLOBAL COMPONENTS Concurrent PrintSupport Svg Widgets)

set(CMAKE_AUTOMOC ON)

# It needs no widgets, so that the hand-over from the job thread can be tested under sanitizers without them.
set(precompiled_headers strata-engine-headers)
add_subdirectory(runner)

precompile_headers(widgets Qt6::Widgets)
add_subdirectory(common)
add_subdirectory(charts)
add_subdirectory(diagram)
add_subdirectory(samples)
add_subdirectory(session)
add_subdirectory(viewer)
add_subdirectory(results)
add_subdirectory(snapshots)
add_subdirectory(report)
add_subdirectory(editor)
add_subdirectory(monitor)
add_subdirectory(models)
add_subdirectory(runtable)
add_subdirectory(queue)
add_subdirectory(compare)
add_subdirectory(dataset)
add_subdirectory(inspect)
add_subdirectory(predict)
