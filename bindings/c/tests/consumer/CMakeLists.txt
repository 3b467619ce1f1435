cmake_minimum_required(VERSION 3.16)
project(consumer CXX)

set(CMAKE_CXX_STANDARD 17)
find_package(flowexpr 0.1 CONFIG REQUIRED)
# A second search, as a subproject would make, must do no harm.
find_package(flowexpr CONFIG REQUIRED)

add_library(job OBJECT lemonade_job.cpp)
target_link_libraries(job PRIVATE flowexpr::flowexpr)

foreach(linking flowexpr shared static)
  add_executable(job_${linking} $<TARGET_OBJECTS:job>)
  target_link_libraries(job_${linking} PRIVATE flowexpr::${linking})
endforeach()
