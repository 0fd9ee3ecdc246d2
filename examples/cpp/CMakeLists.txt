cmake_minimum_required(VERSION 3.21)
project(ogive_cpp_example LANGUAGES CXX)

find_package(ogive 0.1 REQUIRED)
add_executable(score_batch score_batch.cpp)
target_link_libraries(score_batch PRIVATE ogive::ogive)
