cmake_minimum_required(VERSION 3.20)
project(latent_wm_ros)

option(MESSAGES_ONLY "Build the messages alone, for a package that pip has installed" OFF)

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
set(message_packages action_msgs builtin_interfaces sensor_msgs std_msgs unique_identifier_msgs)
foreach(package IN LISTS message_packages)
  find_package(${package} REQUIRED)
endforeach()

file(GLOB interfaces CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  msg/*.msg srv/*.srv action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES ${message_packages})
ament_export_dependencies(rosidl_default_runtime)

# The rclpy wheels export Python's include folders, and CMake stops at two kinds: one that exists
# only on the machine that built the wheels, and one inside the source folder, as .venv is.
# On a normal ROS install there is nothing to drop.
function(drop_unusable_include_folders)
  get_directory_property(targets IMPORTED_TARGETS)
  list(FILTER targets INCLUDE REGEX "__rosidl_generator_py$")
  foreach(target IN LISTS targets ITEMS ${PROJECT_NAME}__rosidl_generator_py)
    get_property(folders TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
    foreach(folder IN LISTS folders)
      cmake_path(IS_PREFIX PROJECT_SOURCE_DIR "${folder}" in_source)
      if(in_source OR (IS_ABSOLUTE "${folder}" AND NOT EXISTS "${folder}"))
        list(REMOVE_ITEM folders "${folder}")
      endif()
    endforeach()
    set_property(TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${folders})
  endforeach()
endfunction()
cmake_language(DEFER CALL drop_unusable_include_folders)

# An executable that calls a module's main(), on the interpreter that the messages are built for.
function(install_command name module destination)
  set(script ${PROJECT_BINARY_DIR}/commands/${name})
  file(GENERATE OUTPUT ${script}
    CONTENT "#!${Python3_EXECUTABLE}\nfrom ${module} import main\nraise SystemExit(main(${ARGN}))\n"
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  install(PROGRAMS ${script} DESTINATION ${destination})
endfunction()

if(NOT MESSAGES_ONLY)
  # rosidl has installed a Python package of this name, with an __init__.py. Ours joins it.
  set(python_package ${PYTHON_INSTALL_DIR}/${PROJECT_NAME})
  file(GLOB subpackages CONFIGURE_DEPENDS ${PROJECT_NAME}/*)
  list(FILTER subpackages EXCLUDE REGEX "/__[a-z]+__(\\.py)?$")
  install(DIRECTORY ${subpackages} DESTINATION ${python_package} PATTERN __pycache__ EXCLUDE)
  install(DIRECTORY config DESTINATION ${python_package}/share)
  install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

  install_command(latent-wm ${PROJECT_NAME}.cli bin)
  foreach(node IN ITEMS controller encoder planner predictor robot teleop viewer)
    install_command(${node} ${PROJECT_NAME}.ros.nodes.__main__ lib/${PROJECT_NAME} "'${node}'")
  endforeach()

  if(BUILD_TESTING)
    find_package(ament_cmake_pytest REQUIRED)
    ament_add_pytest_test(launch test/launch TIMEOUT 1200)
  endif()
endif()

ament_package()
