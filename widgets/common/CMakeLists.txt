strata_library(common
    SOURCES
        Controls.cpp
        Icons.cpp
        Numbers.cpp
        SettingsForm.cpp
        TableCard.cpp
        TableCopy.cpp
        Theme.cpp
        ValueEdit.cpp
    PUBLIC Qt6::Widgets strata::model
    PRIVATE Qt6::Svg strata::exchange)

set(folder ${PROJECT_SOURCE_DIR}/resources)
file(GLOB files CONFIGURE_DEPENDS ${folder}/icons/*.svg ${folder}/templates/*.json ${folder}/theme/*)
qt_add_resources(strata-common resources PREFIX / BASE ${folder} FILES ${files})
