# What `cmake --install` puts under a prefix, beside the modules, which strata_module() installs.
set(application org.strata.Strata)
set(data ${CMAKE_INSTALL_DATADIR})

# Always bin/, as the programs look for their modules in ../lib/strata.
install(TARGETS strata strata-cli RUNTIME DESTINATION bin)
install(DIRECTORY ../resources/templates DESTINATION ${data}/strata)
install(PROGRAMS install-cuda.sh DESTINATION ${data}/strata)
install(FILES ../resources/icons/strata.svg DESTINATION ${data}/icons/hicolor/scalable/apps RENAME ${application}.svg)
install(FILES share/${application}.desktop DESTINATION ${data}/applications)
install(FILES share/${application}.metainfo.xml DESTINATION ${data}/metainfo)
install(FILES share/strata.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ../CHANGELOG.md ../LICENSE ../README.md DESTINATION ${data}/doc/strata)
install(DIRECTORY ../docs DESTINATION ${data}/doc/strata FILES_MATCHING PATTERN *.md PATTERN *.png)

add_executable(describe-commands DescribeCommands.cpp)
target_link_libraries(describe-commands PRIVATE strata::commands)
set_target_properties(describe-commands PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set_source_files_properties(DescribeCommands.cpp PROPERTIES COMPILE_OPTIONS -O0)

set(described strata-cli.1 strata-cli.bash strata-cli.fish strata-cli.zsh)
foreach(file IN LISTS described)
    add_custom_command(OUTPUT ${file}
        COMMAND describe-commands ${CMAKE_CURRENT_SOURCE_DIR}/share/${file}.in ${file}
        DEPENDS describe-commands share/${file}.in)
endforeach()
add_custom_target(installable ALL DEPENDS ${described} strata strata-cli)

set(made ${CMAKE_CURRENT_BINARY_DIR})
install(FILES ${made}/strata-cli.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${made}/strata-cli.bash DESTINATION ${data}/bash-completion/completions RENAME strata-cli)
install(FILES ${made}/strata-cli.fish DESTINATION ${data}/fish/vendor_completions.d)
install(FILES ${made}/strata-cli.zsh DESTINATION ${data}/zsh/site-functions RENAME _strata-cli)
