set(CMAKE_AUTOMOC ON)

strata_library(desktop
    SOURCES DeviceMenu.cpp FileCommands.cpp MainWindow.cpp Menus.cpp Preferences.cpp RunCommands.cpp StartPage.cpp
    PUBLIC strata::comparing strata::dataset strata::editor strata::monitor)

add_executable(strata main.cpp)
target_link_libraries(strata PRIVATE strata::desktop)
target_compile_definitions(strata PRIVATE STRATA_VERSION="${PROJECT_VERSION}")
