strata_library(common PUBLIC strata::settings Qt6::Widgets PRIVATE strata::exchange Qt6::Svg)

set(folder ${PROJECT_SOURCE_DIR}/resources)
file(GLOB files CONFIGURE_DEPENDS ${folder}/icons/*.svg ${folder}/templates/*.json ${folder}/theme/*)
qt_add_resources(strata-common resources PREFIX / BASE ${folder} FILES ${files})
