cmake_minimum_required(VERSION 3.21)
project(ogive_c_examples LANGUAGES C)

find_package(ogive 0.1 REQUIRED)
foreach(name score calibrate)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE ogive::ogive)
endforeach()
