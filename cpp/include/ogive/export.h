#ifndef OGIVE_EXPORT_H
#define OGIVE_EXPORT_H

#if defined(_WIN32) && defined(OGIVE_BUILDING)
#define OGIVE_API __declspec(dllexport)
#elif defined(_WIN32)
#define OGIVE_API __declspec(dllimport)
#else
#define OGIVE_API __attribute__((visibility("default")))
#endif

#endif
